// npm run demo -- [scene] [--out DIR] [--relay DIR]
import { readdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'

const scenes = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.scene\.ts$/.exec(file)?.[1] ?? [])

function usage(problem: string): never {
  console.error(`${problem}\nUsage: npm run demo -- [${scenes.join(' | ')}] [--out DIR] [--relay DIR]`)
  process.exit(2)
}

function readArguments() {
  try {
    return parseArgs({ allowPositionals: true, options: { out: { type: 'string' }, relay: { type: 'string' } } })
  } catch (error) {
    return usage(error.message)
  }
}

const { values, positionals } = readArguments()
const [scene = 'feedback-builder'] = positionals
if (!scenes.includes(scene)) usage(`There is no scene named ${scene}.`)
const fromCaller = (path?: string) => path && resolve(process.env.INIT_CWD ?? '.', path)
const { play } = await import(`./${scene}.scene.ts`)
await play({ out: fromCaller(values.out), relay: fromCaller(values.relay) })
