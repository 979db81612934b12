// One case of the sweep: a run with a fault, then a second run, each held against what a clean run leaves.
import { expect } from 'vitest'
import { remember } from '../../src/core/collections.js'
import { FAULTS, type FaultName, runWith, type Step } from './faults.js'
import { blurred, cachedText, recordOf } from './record.js'
import { inScenario, type ScenarioName } from './scenarios.js'

const PUBLISHES = /git\/refs|POST .*\/pulls$|replies$|^Resolve$/
/** Calls that a run can do without. The cache is one too, as it only saves money. */
const ADVISORY = [
  'GET git-receive-pack', // It only saves a wasted build.
  'LabelHistory', // Labels can wait for the next run.
  'finish turn 2', // The edits are made by then, and are published if they are proven.
  'second_look turn 1', // The pull request says that there was none.
]
const isAdvisory = ({ service, operation, readsBack }: Step) =>
  service === 'cache' || readsBack || ADVISORY.includes(operation)
const labelsOf = ({ repo }) => repo.pulls.map(({ labels }) => labels)

export const isNeededRead = (step: Step) => !step.write && !isAdvisory(step)

const cleanRuns = new Map()

export const cleanRun = (name: ScenarioName) =>
  remember(cleanRuns, name, () =>
    inScenario(name, async (stage) => {
      const before = recordOf(stage)
      return { ...(await runWith(stage)), before, record: recordOf(stage), labels: labelsOf(stage) }
    }),
  )

/** What must hold of the run that met the fault. */
export function checkStruckRun(run, record, clean, fault: FaultName, at: Step) {
  if (fault === 'a kill') return expect(run.signal).toBe('SIGKILL')
  const { status } = run.outputs
  const said = `status ${status}, errors ${run.outputs.errors}`
  expect([run.exitCode, run.summary], said).toEqual([status === 'failed' ? 1 : 0, expect.stringContaining('Status: ')])
  if (run.errors.length === 0) expect(record, `${said}, so the work must be done`).toEqual(clean.record)
  expect(run.errors.length > 0, said).toBe(status !== 'ok')
  if (fault === 'a cancel') {
    expect(status, said).not.toBe('failed')
    expect(run.summary).not.toContain('State was not saved')
  } else if (!FAULTS[fault].lasts) {
    expect(status, `one fault must be ridden out, but ${said}`).toBe('ok')
  } else if (isNeededRead(at)) {
    expect(status, 'a failed read must show').not.toBe('ok')
    // In feature, a reply tells whoever asked that nothing was pushed.
    const isAnswer = ({ operation }) => clean.outputs.code === 'FEATURE_OK' && operation.endsWith('replies')
    // Mending an open pull request needs no reports.
    const isUpkeep = ({ operation }) => at.service === 'feed' && operation.startsWith('PATCH')
    expect(run.later.filter((step) => PUBLISHES.test(step.operation) && !isAnswer(step) && !isUpkeep(step))).toEqual([])
  }
}

async function checkNextRun(stage, clean, why: string) {
  const pushed = recordOf(stage).branches.some(({ tree }) => !clean.before.branches.some((old) => old.tree === tree))
  const next = await stage.run()
  const said = `${why}: status ${next.outputs.status}, errors ${next.outputs.errors}`
  expect([recordOf(stage), labelsOf(stage)], said).toEqual([clean.record, clean.labels])
  const builds = next.modelCalls.filter(({ tools }) => tools.includes('finish'))
  if (pushed) expect(builds.length, `${why}: built twice`).toBe(0)
  // A repair's receipt is for one commit, so it is refused once its own push has moved the head.
  const spent = stage.name === 'repair' && pushed
  expect(next.errors, said).toEqual(
    spent ? [{ target: 'acme/api', message: expect.stringContaining('has moved') }] : [],
  )
}

/** Most faults leave one of a few states behind, and the next run sees nothing else, so each state is run on once. */
const recovered = new Set<string>()

export async function trial(name: ScenarioName, fault: FaultName, at: Step) {
  const clean = await cleanRun(name)
  const strike = (keepCache: boolean) =>
    inScenario(name, async (stage) => {
      const run = await runWith(stage, fault, at)
      const record = recordOf(stage)
      checkStruckRun(run, record, clean, fault, at)
      const labels = labelsOf(stage)
      const stateWith = (cached: string) => JSON.stringify([name, record, labels, blurred(cached)])
      const [warm, cold] = [stateWith(cachedText(stage)), stateWith('')]
      const state = keepCache && !recovered.has(warm) ? warm : cold
      if (recovered.has(state)) return false
      recovered.add(state)
      if (state === cold) stage.cache.clear()
      await checkNextRun(stage, clean, state === cold ? 'next run, no cache' : 'next run')
      return !recovered.has(cold)
    })
  const coldIsStillDue = await strike(true)
  if (coldIsStillDue) await strike(false)
}
