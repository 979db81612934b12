import { z } from 'zod'
import type { TestReport, TestResult } from '../test-result.js'
import { CUT_OFF, jsonLines, type Source } from './reader.js'

const Event = z.object({
  /** `suite`: what had started only holds tests. `crashed`: an error is ending the process. */
  status: z.enum(['started', 'passed', 'failed', 'skipped', 'suite', 'unloaded', 'crashed']),
  names: z.array(z.string()).default([]),
  file: z.string().nullish(),
  /** In place of `file`. */
  module: z.string().optional(),
  failure: z.string().nullish(),
  /** The test had ended, and has failed since. */
  amends: z.boolean().optional(),
})

/** The lines that our hooks write, for runners whose results come through a reporter interface. */
export function read(text: string, { files, cwd }: Source): TestReport {
  const tests = new Set<TestResult>()
  const loadFailures: TestReport['loadFailures'] = []
  const running = new Map<string, TestResult>()
  const latest = new Map<string, TestResult>()
  for (const { status, names, module, amends, ...event } of jsonLines(text, Event)) {
    const file = module ? files.defining(module, cwd) : files.at(event.file ?? undefined, cwd)
    const failure = event.failure ?? ''
    if (status === 'crashed' && running.size > 0) {
      for (const test of running.values()) test.failure = failure
      running.clear()
    } else if (status === 'unloaded' || status === 'crashed') loadFailures.push({ file, message: failure })
    else {
      const name = names.join(' > ')
      const key = `${event.file}\0${name}`
      const test = (amends ? latest : running).get(key) ?? { name, file, status: 'failed', failure: CUT_OFF }
      tests.add(test)
      latest.set(key, test)
      running.delete(key)
      if (status === 'started') running.set(key, test)
      else if (status === 'suite') tests.delete(test)
      else Object.assign(test, { status, failure })
    }
  }
  return { tests: [...tests], loadFailures }
}
