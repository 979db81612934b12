import { call, inTurn } from '../stand-ins/model/index.js'
import { byRole, fixTheBug, reportsIn } from '../support/sample.js'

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
    clusters: [...Map.groupBy(reportsIn(request), topicOf)].map(([slug, all]) => ({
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
