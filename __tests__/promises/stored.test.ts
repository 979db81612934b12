// What version 1 left in caches and on GitHub. Every later version has to read these files as they are.
import { expect, test } from 'vitest'
import { giveUp } from '../feature/support.js'
import { inScenario } from './scenarios.js'
import {
  fixture,
  ON_SCHEDULE,
  pin,
  REPORTS,
  restore,
  runOnIdeas,
  runOnReports,
  savedState,
  TWO_SOURCES,
} from './stored.js'

const US = { author: 'github-actions[bot]' }
const CHANGE = { 'NOTES.md': 'Notes\n' }
const stampIn = (text: string) => JSON.parse(/(?:aeon-work:|Aeon-Work: )(\{.*\})/.exec(text)[1])

const BUILDERS = [
  ['feedback-builder', 'reports', 'feedback/old', (stage) => runOnReports(stage, REPORTS.slice(0, 2))],
  ['feature', 'issue', 'feat/old', (stage) => stage.start({}, ON_SCHEDULE).finished],
]

test.concurrent.each(BUILDERS)("the marker in %s's pull request keeps declined work away", (mode, name, head, run) =>
  inScenario(name, async (stage) => {
    const { url } = stage.repo.addPull({ ...US, head, body: fixture(`${mode}.pull.md`), state: 'closed' })
    const { result, modelCalls, writes } = await run(stage)
    const declined = result.repos
      ? { outcome: 'declined' }
      : { slug: 'paging', kind: 'bug', verdict: 'DECLINED', reports: 2 }
    expect([result.repos ?? result.clusters, modelCalls, writes]).toMatchObject([[{ ...declined, pr: url }], [], []])
  }),
)

test.concurrent.each(BUILDERS)("%s's commit is enough to open its pull request from", (mode, name, head, run) =>
  inScenario(name, async (stage) => {
    const message = fixture(`${mode}.commit.txt`)
    stage.repo.commit(head, CHANGE, { ...US, message })
    const { modelCalls } = await run(stage)
    const [pull] = stage.repo.pulls
    expect([modelCalls, pull.head, pull.title]).toEqual([[], head, message.split('\n')[0]])
    expect(stampIn(pull.body)).toMatchObject(stampIn(message))
    expect(pull.body).toContain('so later pages came back short.')
  }),
)

test.concurrent("feedback-builder's state keeps every verdict, failure and failing source", () =>
  inScenario('reports', async (stage) => {
    stage.repo.addIssue({ title: 'Add sorting' })
    const state = restore(stage, 'feedback-builder.cache.json')
    const run = await runOnReports(stage, REPORTS, { ...TWO_SOURCES, 'min-weight': 99 })
    expect([run.modelCalls, run.outputs.notify, stage.cache.entries.length]).toEqual([[], 'false', 2])
    // The last report had gone from its source, and is back.
    for (const member of state.clusters.flatMap(({ members }) => members)) delete member.missingSince
    const clusters = state.clusters.map(({ failures, members, ...cluster }) => ({
      ...cluster,
      members: members.map(({ vetted, ...member }) => ({ ...member, ...(vetted && { judgedHash: vetted }) })),
    }))
    const attempts = [{ count: 1, reason: 'The code does this already.' }]
    expect(savedState(stage)).toMatchObject({ clusters, attempts })
    expect(Object.values(savedState(stage).stuck)).toEqual([['unread']])
    expect(run.result.clusters[0].note).toBe('build-failed: The code does this already.')
  }))

test.concurrent("feature's state keeps a dead end closed, and the repo that waited first", () =>
  inScenario('issue', async (stage) => {
    restore(stage, 'feature.cache.json')
    stage.model.script = giveUp('nothing-to-do', 'The code does this already.')
    const { modelCalls } = await runOnIdeas(stage)
    expect(modelCalls.map(({ text }) => /cursors to (\S+)/.exec(text)[1])).toEqual(['acme/docs', 'acme/web'])
    expect((await runOnIdeas(stage)).modelCalls).toEqual([])
    expect((await runOnIdeas(stage, { effort: 'max' })).modelCalls).toHaveLength(3)
  }))

test.concurrent("feature's comment on an issue keeps its question from being asked again", () =>
  inScenario('question', async (stage) => {
    pin(stage)
    stage.repo.issues[0].comment(fixture('feature.comment.md'), US)
    const { result, modelCalls, writes } = await stage.start({}, ON_SCHEDULE).finished
    expect([result.repos[0].reason, modelCalls, writes]).toEqual([expect.stringContaining('asked a question'), [], []])
  }))

test.concurrent.each([
  ['state', (stage) => restore(stage, 'pr-feedback.cache.json')],
  ['comment', ({ repo }) => repo.pulls[0].comment(fixture('pr-feedback.comment.md'), US)],
])("pr-feedback's %s keeps its verdicts, resolves and last repair that came to nothing", (_, plant) =>
  inScenario('respond', async (stage) => {
    pin(stage)
    plant(stage)
    const [pull] = stage.repo.pulls
    const { modelCalls } = await stage.run({ respond: false })
    expect([modelCalls, pull.comments.length]).toEqual([[], 1])
    const state = JSON.parse(fixture('pr-feedback.cache.json')).files['state.json']
    const judgements = state.judgements.map(({ words, setting, code, ...judgement }) => ({
      ...judgement,
      ...{ commentHash: words, contextHash: setting, codeHash: code, sha: pull.headSha },
    }))
    const attempts = [{ count: 1, answered: true, reason: state.fruitless.reason }]
    expect(savedState(stage)).toMatchObject({ resolved: state.resolved, judgements, attempts })
  }),
)

test.concurrent("pr-feedback's commit and reply are enough to finish a response from", () =>
  inScenario('respond', async (stage) => {
    pin(stage)
    const [pull] = stage.repo.pulls
    const sha = stage.repo.commit(pull.head, CHANGE, { ...US, message: fixture('pr-feedback.commit.txt') })
    pull.threads[1].reply(fixture('pr-feedback.reply.md'), US)
    const { modelCalls } = await stage.run()
    expect([modelCalls, pull.threads[0].comments[1].body]).toEqual([[], expect.stringContaining(`Fixed in ${sha}`)])
    expect(pull.threads.map(({ comments, isResolved }) => `${comments.length} ${isResolved}`)).toEqual([
      '2 true',
      '2 true',
    ])
  }))
