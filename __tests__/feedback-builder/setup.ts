import { onTestFinished } from 'vitest'
import { groupBy } from '../../src/core/collections.js'
import { startFeed } from '../stand-ins/feed.js'
import { call, inTurn } from '../stand-ins/model/index.js'
import { byRole, fixTheBug, QUICK_COMMANDS, reportsIn, SAMPLE_FILES } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'

/** The scripted model clusters by the first word of the title. */
export const report = (id, title = 'paging is broken past page one', more = {}) => ({
  id,
  kind: 'bug',
  title,
  body: `Details of report ${id}.`,
  agent: `agent-${id}`,
  created_at: `2026-12-${String(10 + (Number(id) % 19 || 0))}T00:00:00Z`,
  ...more,
})

export const topicOf = ({ title }) => title.split(' ')[0]

export const groupByTopic = (request) =>
  call('group', {
    clusters: [...groupBy(reportsIn(request), topicOf)].map(([slug, all]) => ({
      slug,
      reports: all.map(({ report }) => report),
    })),
  })

export const EVIDENCE = [{ path: 'src/page.js', line: 2 }]

/** Reads the code, then gives the verdict listed for the topic, or else BUILD. */
export const judging = (verdicts = {}) =>
  inTurn(call('read', { path: 'src/page.js' }), (request) => {
    const slug = topicOf(reportsIn(request)[0])
    return call('verdict', {
      verdict: 'BUILD',
      note: 'The slice ends too early.',
      evidence: EVIDENCE,
      slug,
      ...verdicts[slug],
    })
  })

export const model = (scripts = {}) =>
  byRole({ group: groupByTopic, verdict: judging(), finish: fixTheBug, ...scripts })

export async function feedbackWorld({
  items = [report(1)],
  feedOptions = {},
  files = {},
  scripts = {},
  ...options
} = {}) {
  const feed = await startFeed(items, feedOptions)
  onTestFinished(() => feed.close())
  const world = await testWorld({
    ...options,
    script: model(scripts),
    repo: { files: { ...SAMPLE_FILES, ...files }, ...options.repo },
    inputs: { mode: 'feedback-builder', 'feedback-sources': feed.url, ...QUICK_COMMANDS, ...options.inputs },
  })
  return { ...world, feed }
}

export const verdictsOf = ({ result }) =>
  Object.fromEntries(result.clusters.map(({ slug, verdict }) => [slug, verdict]))
export const callsTo = ({ modelCalls }, tool) => modelCalls.filter(({ tools }) => tools.at(-1) === tool)
export const problems = ({ errors }) => errors.map(({ message }) => message).join('\n')
