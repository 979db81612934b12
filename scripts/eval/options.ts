import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { modelInputs } from '../../src/action/shared-inputs.js'
import { Problem } from '../../src/core/errors.js'
import { splitList } from '../../src/core/text/lists.js'

const DEFAULT_CAP_USD = '10'
const USAGE = `Usage: npm run eval -- [--model ID] [--effort LEVEL] [--only NAMES] [--max-cost-usd USD] [--out DIR]
                       [--relay DIR | --self-check]`

const text = { type: 'string' } as const
const OPTIONS = {
  model: text,
  effort: text,
  only: { ...text, multiple: true },
  'max-cost-usd': { ...text, default: DEFAULT_CAP_USD },
  out: text,
  relay: text,
  'self-check': { type: 'boolean' },
} as const

export function readOptions() {
  try {
    const { values } = parseArgs({ options: OPTIONS })
    const { data, error } = modelInputs.safeParse(values)
    if (error) throw new Error(error.issues.map(({ path, message }) => `--${path[0]}: ${message}`).join('\n'))
    const fromCaller = (path?: string) => path && resolve(process.env.INIT_CWD ?? '.', path)
    return {
      model: data.model,
      effort: data.effort,
      capUsd: data['max-cost-usd'],
      only: (values.only ?? []).flatMap(splitList),
      out: fromCaller(values.out),
      relay: fromCaller(values.relay),
      selfCheck: values['self-check'],
    }
  } catch (error) {
    throw new Problem(`${error.message}\n${USAGE}`)
  }
}

export type Options = ReturnType<typeof readOptions>
