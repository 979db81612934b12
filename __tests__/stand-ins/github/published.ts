import { readFileSync } from 'node:fs'
import { remember } from './state/world.js'

const loaded = new Map()

/** One of GitHub's published descriptions, read once. Their packages' entry points would load far more. */
export const published = (file: string) =>
  remember(loaded, file, () =>
    JSON.parse(readFileSync(new URL(`../../../node_modules/@octokit/${file}`, import.meta.url), 'utf8')),
  )
