import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type ActionOptions, runAction } from './runner.js'
import { writeFiles } from './runner-folders.js'

const ACTION = `inputs:
  dry-run: { default: false }
  mode: {}
  token: { default: "\${{ github.token }}" }`

/** Runs a few lines of JavaScript as an action, to test the stand-ins without the bundle. */
export async function runScript(source: string, options: Partial<ActionOptions> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'script-action-'))
  writeFiles(dir, { 'action.yml': ACTION, 'index.mjs': source })
  const url = 'http://github.localhost'
  const run = await runAction({
    inputs: {},
    repository: 'acme/api',
    github: { serverUrl: url, apiUrl: url, graphqlUrl: url },
    entry: join(dir, 'index.mjs'),
    actionFile: join(dir, 'action.yml'),
    ...options,
  }).finally(() => rmSync(dir, { recursive: true }))
  run.cleanUp()
  return run
}

export const packageUrl = (path: string) => new URL(`../../node_modules/${path}`, import.meta.url).href
