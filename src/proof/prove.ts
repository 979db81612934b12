import { remember } from '../core/collections.js'
import type { Diff, FileChange } from '../workspace/diff.js'
import type { ChangedText } from '../workspace/hunks.js'
import { readTexts, withContent } from '../workspace/hunks.js'
import { changesCode, hasInlineTests, mixInlineTests, testSide } from './change-parts.js'
import type { CheckRun, RunRequest, Steps } from './check-run.js'
import { RUN_TITLES, WHOLE_CHANGE } from './check-run.js'
import type { Claim, Proven, Shortfall } from './decide.js'
import { decide } from './decide.js'
import { findRed, newTestsRun } from './red.js'
import type { Unneeded } from './unneeded.js'
import { unneededHunks } from './unneeded.js'
import type { Workbench } from './workbench.js'

export type Proving = (Proven & { unneeded: Unneeded | undefined; code: ChangedText[] }) | Shortfall

/** What was seen of one diff. The runs do not depend on what is claimed, so a second proof of it can use them. */
export interface Seen {
  runs: Map<string, CheckRun>
  unneeded?: Unneeded
}

/** Makes the runs that the decision asks for, each on a fresh tree. The model has no part in it. */
export async function prove(
  bench: Workbench,
  diff: Diff,
  stated: Omit<Claim, 'files'>,
  deadline: number,
  seen: Seen = { runs: new Map() },
): Promise<Proving> {
  const claim = { ...stated, files: await readTexts(bench.checkout, diff) }
  const done = new AbortController()
  const runs = new Map([...seen.runs].map(([name, result]) => [name, Promise.resolve(result)]))
  const run = ({ name, apply, only }: RunRequest): Promise<CheckRun> =>
    remember(runs, name, async () => {
      const files = await filesFor(bench, claim.files, apply)
      const result = await bench.runChecks(RUN_TITLES[name], files, {
        only,
        testsOnly: typeof apply !== 'string',
        signal: done.signal,
      })
      // A run that `done` stops has thrown by now, so only whole runs are kept.
      seen.runs.set(name, result)
      return result
    })
  // Starts a run before the decision asks for it. That saves most where the test runner cannot run single files.
  const startEarly = (request: RunRequest | undefined): void => {
    if (request && bench.trees.sideBySide) run(request).catch(() => {})
  }
  const follow = async <T>(steps: Steps<T>): Promise<T> => {
    for (let step = steps.next(); ; step = steps.next(await run(step.value))) {
      if (step.done) return step.value
      if (step.value.name === 'red') startEarly({ ...step.value, name: 'red-again' })
    }
  }
  try {
    for (const request of [WHOLE_CHANGE, newTestsRun(claim.files)]) startEarly(request)
    const base = await bench.base
    const red = await follow(findRed(claim, base))
    const tests = testSide(claim.files, 'why' in red ? base : red.green)
    const tryHunks = async (): Promise<Unneeded | undefined> => {
      if ('why' in red) return undefined
      seen.unneeded ??= await unneededHunks(bench, claim.files, tests, red, deadline)
      return seen.unneeded
    }
    if (bench.trees.sideBySide) await tryHunks()
    const decision = await follow(decide(claim, base, red))
    if (!('proof' in decision)) return decision
    const unneeded = decision.proof === 'red-green' ? await tryHunks() : undefined
    return { ...decision, unneeded, code: claim.files.filter((file) => changesCode(file, tests)) }
  } finally {
    done.abort()
    await Promise.allSettled(runs.values())
  }
}

async function filesFor(
  { checkout }: Workbench,
  files: ChangedText[],
  apply: RunRequest['apply'],
): Promise<FileChange[]> {
  if (typeof apply === 'string') return apply === 'all' ? files : []
  const wantsTests = 'tests' in apply
  const tests = wantsTests ? apply.tests : apply.allBut
  const chosen = files.map((file) => {
    if (!hasInlineTests(file)) return tests.includes(file.path) === wantsTests ? file : undefined
    const { before, after } = file
    return withContent(checkout, file, wantsTests ? mixInlineTests(before, after) : mixInlineTests(after, before))
  })
  return (await Promise.all(chosen)).filter((file) => file !== undefined)
}
