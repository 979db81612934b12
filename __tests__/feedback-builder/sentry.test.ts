import { expect, onTestFinished, test } from 'vitest'
import { traceOf } from '../../src/modes/feedback-builder/sources/sentry/event.js'
import { startSentry } from '../stand-ins/sentry.js'
import { readServed } from './served.js'
import { callsTo, feedbackWorld, problems } from './setup.js'

const frame = (filename: string, lineNo: number, inApp: boolean) => ({
  ...{ filename, lineNo, inApp, function: 'page', vars: { card: 'variable-of-the-event' } },
  context: [[lineNo, '  return items.slice(offset, limit)']],
})
const FRAMES = [frame('node_modules/router/layer.js', 95, false), frame('/srv/app/src/page.js', 2, true)]
const thrown = (value: string) => [{ type: 'RangeError', value, stacktrace: { frames: FRAMES } }]

test("Sentry's issues are private reports, and the builder gets the event that the judge read", async () => {
  const issues = [
    { id: 11, title: 'paging failed for Quillfeather', count: 40, events: [thrown('No page for Quillfeather')] },
    { id: 12, title: 'paging lost its events' },
    { id: 13, title: 'paging was muted', status: 'ignored' },
  ]
  const sentry = await startSentry(issues, { pageSize: 2 })
  onTestFinished(() => sentry.close())
  const inputs = { 'feedback-sources': `${sentry.listUrl}?query=&environment=live`, 'feedback-token': sentry.token }
  const world = await feedbackWorld({ inputs: { ...inputs, 'check-command': 'none' } })
  const isEvent = ({ path }) => path.includes('/events/')

  const mend = sentry.intercept((request) => isEvent(request) && { status: 403 })
  const refused = await world.run()
  expect(problems(refused)).toMatch(/event of Sentry's issue 11 could not be read.*403/)
  expect(callsTo(refused, 'verdict')).toEqual([])
  expect(sentry.requests.filter((request) => !isEvent(request))).toHaveLength(2)
  mend()

  const once = [{ status: 429, headers: { 'x-sentry-rate-limit-reset': '0' } }]
  sentry.intercept((request) => isEvent(request) && once.pop())
  const judged = await world.run({ 'min-weight': 99 })
  expect(judged.result.clusters).toMatchObject([{ kind: 'bug', verdict: 'BUILD', weight: 41, reports: 2 }])
  const { text } = callsTo(judged, 'verdict')[0]
  expect(text).toMatch(/RangeError: No page for Quillfeather.*src\/page.js:2[\s\S]*<code>\nsrc\/page.js/)
  expect(sentry.requests.findLast(isEvent).query.get('environment')).toBe('live')
  expect(text).not.toMatch(/layer.js|-of-the-event/)

  issues[0].title = 'paging has the title of a newer event'
  issues[0].events.push(thrown('A newer event, which nobody judged'))
  const built = await world.run()
  expect(callsTo(built, 'verdict')).toEqual([])
  expect(callsTo(built, 'finish')[0].text).toContain('No page for Quillfeather')
  expect(callsTo(built, 'finish')[0].text).not.toContain('newer event')
  expect(world.repo.pulls[0].body).toContain('`11` (reported 40 times)')
  expect(JSON.stringify([world.repo.pulls[0].body, built.summary, built.log, built.outputs])).not.toContain(
    'Quillfeather',
  )
})

test("Sentry's pages are read by their cursor, whatever host its links name", async () => {
  const served = ({ host, searchParams }) => {
    const isFirst = !searchParams.has('cursor')
    const link = `<https://sentry.example/api/0/?&cursor=0:100:0>; rel="next"; results="${isFirst}"`
    return Response.json([{ id: isFirst ? '1' : '2', title: host }], { headers: { link } })
  }
  const { reports } = await readServed(served, 'https://de.sentry.example/api/0/organizations/acme/issues/')
  expect(reports.map(({ text }) => text.title)).toEqual(['de.sentry.example', 'de.sentry.example'])
})

test.each([
  [
    'a cause comes after what it caused',
    { type: 'exception', data: { values: [{ type: 'Inner', stacktrace: null }, ...thrown('outer')] } },
    /^RangeError: outer\n.*page.js:2.*\n.*items.slice.*\n.*1 other frame left out.*\nCaused by Inner$/,
  ],
  [
    'a message with no frame of the app keeps the others',
    { type: 'stacktrace', data: { frames: FRAMES.slice(0, 1) } },
    /^Logged\n.*layer.js:95/,
  ],
])('%s', (_, entry, expected) => {
  const event = { eventID: 'a'.repeat(32), message: 'Logged', entries: [entry] }
  expect(traceOf(JSON.stringify(event)).text).toMatch(expected)
})
