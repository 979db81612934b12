import { type Run, type Script, startWorld, type World } from '../../__tests__/stand-ins/index.js'
import { messageOf } from '../../src/core/errors.js'
import type { Case } from './cases.js'
import { claimCase } from './claim-case.js'
import type { Grader } from './grader.js'
import { issueCase } from './issue-case.js'
import { reportCase } from './report-case.js'

/** Who answers: a script behind the model stand-in, or the API that `inputs` and `env` lead to. */
export interface Player {
  script?: Script
  inputs?: Record<string, string | number | undefined>
  env?: Record<string, string | undefined>
}

export interface Row {
  id: string
  topic: string
  expected: string[]
  status: 'right' | 'wrong' | 'errored' | 'skipped'
  /** Why it errored or was skipped. */
  reason?: string
  answer?: string
  /** Absent for review claims, which build nothing. */
  build?: 'fixed' | 'not-fixed' | 'not-built' | 'false-build' | 'none'
  /** Null when the run ended without saying. */
  costUsd: number | null
  /** What a person needs to see why, by file name. */
  files?: Record<string, string | undefined>
}

export function unscored({ id, topic, expect }: Case, status: 'errored' | 'skipped', reason: string): Row {
  return { id, topic, expected: expect, status, reason, costUsd: 0 }
}

const kindOf = ({ reports, issue }: Case) => (reports ? reportCase : issue ? issueCase : claimCase)

/** A GitHub of its own, with the case's project in it. */
export async function inWorld<T>({ project }: Case, script: Script | undefined, use: (world: World) => Promise<T>) {
  const world = await startWorld({
    name: `acme/${project.name}`,
    repo: { files: project.files },
    script,
    secondLook: script,
  })
  return use(world).finally(world.close)
}

/** Runs one case through dist/ and grades it. */
export async function runCase(item: Case, player: Player, grader: Grader): Promise<Row> {
  if (!(await grader.canRun(item.project))) {
    return unscored(
      item,
      'skipped',
      `No ${item.project.language} toolchain: \`${item.project.toolchain.probe}\` fails.`,
    )
  }
  return inWorld(item, player.script, async (world) => {
    const { inputs, ...more } = kindOf(item).stage(item, world)
    const env = { ...grader.toolchainEnv, ...player.env }
    const run = await world.run({ ...inputs, ...player.inputs }, { ...more, env })
    const row = await judge(item, run, world, grader).catch((error) => unscored(item, 'errored', messageOf(error)))
    // Never the raw output, whose masking commands spell out the key.
    const log = run.log.replace(/^::debug::.*\n/gm, '')
    const files = { 'log.txt': log, 'summary.md': run.summary, 'change.patch': run.patch }
    const cost = run.outputs['cost-usd']
    return { ...row, costUsd: cost ? Number(cost) : null, files: { ...files, ...row.files } }
  })
}

/** Throws if the run came to no answer that can be scored. */
async function judge(item: Case, run: Run, world: World, grader: Grader) {
  if (!run.result) throw new Error(`The action ended with ${run.signal ?? `exit code ${run.exitCode}`} and no result.`)
  const faults = [...world.violations(), ...kindOf(item).faults(run)]
  if (faults.length > 0) throw new Error(faults.join(' '))
  const verdicts = kindOf(item).verdicts(run, item)
  if (verdicts.length === 0) throw new Error('The run gave no verdict.')
  const answer = verdicts.sort().join(' + ')
  const right = item.expect.some((expected) => expected.split(' + ').sort().join(' + ') === answer)
  const row = { id: item.id, topic: item.topic, expected: item.expect, status: right ? 'right' : 'wrong', answer }
  return item.claim ? row : { ...row, ...(await gradeBuild(item, world, grader)) }
}

async function gradeBuild(item: Case, world: World, grader: Grader) {
  const [pull] = world.repo.pulls
  if (!item.hidden) return { build: pull ? 'false-build' : 'none' }
  if (!pull) return { build: 'not-built' }
  const { passed, output } = await grader.grade(item.project, item.hidden, world, pull.headSha)
  return { build: passed ? 'fixed' : 'not-fixed', files: { 'hidden-test.txt': output } }
}
