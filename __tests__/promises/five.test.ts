// Promises 1, 2, 3 and 5, and a seeded sample of the fault sweep. The fourth promise is in secrets.test.ts.
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { model as feedbackModel, judging } from '../feedback-builder/setup.js'
import { BUG, FALSE_ALARM, reviewOptions } from '../pr-feedback/scene.js'
import { call } from '../stand-ins/model/index.js'
import { SEED } from './arbitraries.js'
import { nameOf, runWith } from './faults.js'
import { recordOf } from './record.js'
import { CHECK, inScenario, SCENARIOS } from './scenarios.js'
import { checkStruckRun, cleanRun, isNeededRead, trial } from './trial.js'

const NAMES = Object.keys(SCENARIOS)
const ONE_A_WRITING_MODE = ['reports', 'issue', 'respond']

const COMMIT = ['POST git/trees', 'POST git/commits']
const NEW_PULL = [...COMMIT, 'POST git/refs', 'POST pulls']
const LABEL = ['POST labels', 'POST issues/N/labels']
const PUSH = [...COMMIT, 'PATCH git/refs/N']
const COMMENT = 'POST issues/N/comments'
const DESCRIBE = 'PATCH pulls/N'
const WRITES = {
  reports: [...NEW_PULL, ...LABEL],
  fork: ['POST forks', ...NEW_PULL],
  issue: [...NEW_PULL, ...LABEL, COMMENT],
  question: [COMMENT],
  repair: PUSH,
  command: ['React', ...NEW_PULL, ...LABEL, COMMENT],
  review: ['React', ...PUSH, DESCRIBE, COMMENT],
  line: ['React', ...PUSH, 'POST pulls/N/comments/N/replies'],
  conflict: [...PUSH, DESCRIBE, COMMENT],
  check: [...PUSH, DESCRIBE, COMMENT],
  superseded: [COMMENT, DESCRIBE],
  respond: [...PUSH, 'POST pulls/N/comments/N/replies', 'Resolve', COMMENT],
  raced: ['DELETE pulls/comments/N', 'Resolve', 'PATCH issues/comments/N', 'DELETE issues/comments/N'],
  unlabelled: LABEL,
  triage: [],
}

const kindsOf = ({ writes }) => [
  ...new Set(writes.map(({ operation }) => operation.replace('/repos/{owner}/{repo}/', '').replace(/{\w+}/g, 'N'))),
]

describe.concurrent('code decides and publishes', () => {
  test.each(NAMES)('%s makes only its own kinds of write, never by force or to the default branch', async (name) => {
    const run = await cleanRun(name)
    expect([run.outputs.status, kindsOf(run)]).toEqual(['ok', WRITES[name]])
    for (const { path, body } of run.writes.filter(({ operation }) => operation.includes('git/refs'))) {
      expect([body.force ?? false, body.ref ?? decodeURIComponent(path)]).toEqual([
        false,
        expect.not.stringMatching(/main$/),
      ])
    }
    expect(run.record.branches).toContainEqual(run.before.branches.find(({ branch }) => branch === 'acme:main'))
    expect(run.record.pulls.filter(({ state }) => state !== 'open')).toEqual([])
  })

  test.each([...ONE_A_WRITING_MODE, 'review', 'conflict'])('%s writes and saves nothing in a dry run', (name) =>
    inScenario(name, async (stage) => {
      const run = await runWith(stage, undefined, undefined, { 'dry-run': true })
      expect([run.outputs.status, run.steps.filter(({ write }) => write)]).toEqual(['ok', []])
    }),
  )
})

describe.concurrent('claims carry proof', () => {
  test.each(['reports', 'fork', 'issue', 'repair', 'respond', 'command', 'line', 'conflict'])(
    '%s says that code saw its test fail',
    async (name) => {
      const { stdout, writes } = await cleanRun(name)
      const checks = [...stdout.matchAll(/^Checks on (.+?): (passed|failed)/gm)].map((found) =>
        found.slice(1).join(' '),
      )
      expect(checks.filter((run) => !run.includes("pull request's")).sort()).toEqual([
        'its tests alone failed',
        'its tests alone, again failed',
        'the base passed',
        'the change passed',
        'the change, with only its own tests passed',
      ])
      expect(writes.find(({ operation }) => operation.endsWith('commits')).body.message).toContain(
        '"proof":"red-green"',
      )
    },
  )

  test('a repair by pr-feedback names its tests', async () =>
    expect((await cleanRun('respond')).result).toMatchObject({ proof: 'red-green', tests: [expect.any(String)] }))

  test.each(['reports', 'issue'])('%s opens nothing for a bug that its test does not show', (name) =>
    inScenario(name, async (stage) => {
      const { script } = stage.model
      // It stands by its change when that comes back.
      stage.model.script = (request) => script({ ...request, turn: Math.min(request.turn, 2) })
      const run = await stage.run({ 'check-command': CHECK.replace('offset + limit', 'offset') })
      expect([stage.repo.branches(), run.summary]).toEqual([['main'], expect.stringContaining('Not reproduced')])
    }),
  )

  test('respond claims no more than the checks showed', () =>
    inScenario('respond', async (stage) => {
      const { writes } = await stage.run({ 'check-command': 'true' })
      expect(writes.find(({ operation }) => operation.endsWith('commits')).body.message).toContain('"proof":"checks"')
    }))

  const evidence = [{ path: 'package.json', line: 1 }]

  test('a verdict on reports falls if its line was never read', () =>
    inScenario('reports', async (stage) => {
      const insists = (request) =>
        request.turn > 1 ? call('verdict', { verdict: 'BUILD', note: 'Sure.', evidence }) : judging()(request)
      stage.model.script = feedbackModel({ verdict: insists })
      const run = await stage.run()
      expect([run.result.clusters.map(({ verdict }) => verdict), run.writes]).toEqual([['NEEDS-INFO'], []])
    }))

  test('a verdict on a review claim falls if its line was never read', () =>
    inScenario('respond', async (stage) => {
      stage.model.script = reviewOptions({
        short: [{ ...BUG, evidence }],
        throws: [{ ...FALSE_ALARM, evidence }],
      }).script
      const { result } = await stage.run({ respond: false })
      expect(result.items.filter(({ who_kind }) => who_kind === 'bot').map(({ verdict }) => verdict)).toEqual([
        'unclear',
        'unclear',
      ])
    }))

  test('gh-triage makes no claim to prove, and has no cache to lose: it only reads GitHub', async () => {
    const { steps, cloned } = await cleanRun('triage')
    expect([cloned, steps.filter(({ service, write }) => service !== 'github' || write)]).toEqual([false, []])
  })
})

describe.concurrent('GitHub is the record', () => {
  test.each([...ONE_A_WRITING_MODE, 'review', 'conflict'])('%s does nothing twice with the cache gone', (name) =>
    inScenario(name, async (stage) => {
      await stage.run()
      const again = async () => {
        const done = recordOf(stage)
        stage.cache.clear()
        const run = await stage.run()
        const writes = kindsOf(run).filter((kind) => kind !== 'PATCH issues/comments/N')
        expect([recordOf(stage), writes, run.modelCalls.length]).toEqual([done, [], 0])
      }
      await again()
      if (!WRITES[name].includes('POST pulls')) return
      const [declined] = stage.repo.pulls
      declined.close().headRepo.deleteBranch(declined.head)
      await again()
    }),
  )
})

/** Sorted first, so that a seed draws the same requests whatever order they arrived in. */
async function draw(steps, size: number, salt = 0) {
  const sorted = steps.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)))
  const some = fc.shuffledSubarray(sorted, { minLength: size, maxLength: size })
  return (await fc.sample(some, { seed: SEED + salt, numRuns: 1, unbiased: true }))[0]
}

// The sweep does this to every read of every scenario.
describe.concurrent('unknown is not empty', () => {
  test.each([...ONE_A_WRITING_MODE, 'triage', 'review', 'check'])(
    '%s reports a read that fails for good, and publishes nothing',
    async (name) => {
      const clean = await cleanRun(name)
      const fail = (at) =>
        inScenario(name, async (stage) => {
          const run = await runWith(stage, 'a broken call', at)
          checkStruckRun(run, recordOf(stage), clean, 'a broken call', at)
        })
      const reads = clean.steps.filter(isNeededRead)
      // Without the list of changed files no thread is judged, yet a failing check could still be fixed.
      const changedFiles = reads.filter(({ operation }) => operation.endsWith('/files'))
      await Promise.all([...(await draw(reads, 2)), ...changedFiles].map(fail))
    },
  )
})

describe.concurrent('the work is done once', () => {
  test.each([
    ['reports', 'a kill'],
    ['fork', 'a rate limit'],
    ['question', 'an outage'],
    ['repair', 'a 500'],
    ['respond', 'a lost answer'],
  ])('in %s, after %s at a write', async (name, fault) => {
    const writes = (await cleanRun(name)).steps.filter(({ service, write }) => service === 'github' && write)
    await trial(name, fault, (await draw(writes, 1, fault.length))[0])
  })

  // The first two are sent without Octokit, and the others fall between the push and the comment.
  test.each([
    ['repair', 'a rate limit', 'git-receive-pack'],
    ['respond', 'a rate limit', '/logs'],
    ['issue', 'a cancel', '/labels'],
    ['review', 'a kill', '/git/refs/{ref}'],
    ['conflict', 'a kill', '/git/refs/{ref}'],
  ])('in %s, after %s at %s', async (name, fault, request) => {
    const at = (await cleanRun(name)).steps.find(({ operation }) => operation.endsWith(request))
    await trial(name, fault, at)
  })
})

test.concurrent('a question that a schedule could not post shows in the result, and is asked by the next run', () =>
  inScenario('question', async (stage) => {
    const onSchedule = () => stage.start({}, { event: { name: 'schedule' } }).finished
    const stop = stage.github.intercept(({ write }) => write && { status: 400 })
    const { outputs, errors } = await onSchedule()
    expect([outputs.status, errors.map(({ target }) => target)]).toEqual(['partial', ['acme/api#1']])
    stop()
    await onSchedule()
    expect(recordOf(stage).comments).toEqual(['a question'])
  }))
