import { expect, test } from 'vitest'
import { inFairOrder } from '../../src/modes/feedback-builder/triage/fair-order.js'
import { call, rateLimited, spendLimit } from '../stand-ins/model/index.js'
import { INSTANT_COMMANDS, reportsIn } from '../support/sample.js'
import { filed, many, nights, script } from './nights.js'
import { callsTo, feedbackWorld, judging, model, report } from './setup.js'

test('in 30 nights of 1,000 junk reports, each real report gets its pull request within two', async () => {
  // Half comes from one agent and looks real. The other half is noise, under ever new names.
  const junk = (index) =>
    index % 2 ? filed('junk', { count: 3 }) : filed('noise', { agent: `agent-${Math.random()}` })
  const night = nights()
  const reports = []
  const openedOn = []
  for (let day = 1; day <= 30; day++) {
    reports.push(...many(1000, junk))
    if (day % 10 === 9) reports.push(filed('real', { agent: 'customer' }))
    const { opened, spentUsd } = await night({ api: reports })
    expect(spentUsd).toBeLessThanOrEqual(5)
    if (opened) openedOn.push(day)
  }
  expect(openedOn.map((day) => Math.ceil((day - 8) / 2))).toEqual([1, 6, 11])
}, 120_000)

test.each([
  ['an old one that is heavy', () => ({ api: [filed('real', { count: 5000 }), ...many(400, () => filed('junk'))] })],
  ['one from another agent', () => ({ api: [...many(400, () => filed('junk')), filed('real', { agent: 'other' })] })],
  [
    'one in another source',
    () => ({
      api: [...many(400, (n) => filed('junk', { agent: `a${n}`, count: 99 })), filed('real', { source: 'b' })],
    }),
  ],
  ['one in another repo', () => ({ api: many(400, (n) => filed('junk', { agent: `a${n}` })), web: [filed('real')] })],
  ['the last of a flood of noise', () => ({ api: [...many(999, () => filed('noise')), filed('real')] })],
])('a flood does not keep %s from its build on the first night', async (_, reports) => {
  expect((await nights()(reports())).opened).toBe(1)
})

test('what an earlier night accepted is built before any triage, in any repo', async () => {
  const night = nights()
  const web = [filed('real'), filed('real')]
  expect((await night({ api: [], web })).opened).toBe(1)
  const { opened, judged } = await night({ api: many(120, (n) => filed('junk', { agent: `a${n}`, count: 9 })), web })
  expect([opened, judged.length > 0]).toEqual([1, true])
})

test('20 sources of 200 are grouped once and judged once, however many nights that takes', async () => {
  const night = nights()
  const api = many(4000, (index) => filed(index < 100 ? 'junk' : 'noise', { source: `source-${index % 20}` }))
  const runs = []
  for (let day = 0; day < 5; day++) runs.push(await night({ api }))
  const [grouped, judged] = ['grouped', 'judged'].map((step) => runs.flatMap((run) => run[step]))
  expect([grouped.length, new Set(grouped).size]).toEqual([4000, 4000])
  expect(new Set(judged).size).toBe(judged.length)
  expect(runs.at(-1).judged).toHaveLength(25)
})

test('at 50 requests a minute, 40 clusters are all judged and the best is built', async () => {
  const sent = []
  const limited = async (request) => {
    const recent = sent.filter((at) => at > Date.now() - 1200)
    if (recent.length > 0) return rateLimited(1)
    sent.push(Date.now())
    return { ...(await script(request)), usage: {} }
  }
  const api = many(40, (index) => filed(index === 39 ? 'real' : 'junk'))
  expect(await nights(limited)({ api })).toMatchObject({ opened: 1, untriaged: 0, errors: [] })
})

test("a reporter's further reports count half each time, and sources take turns", () => {
  const reports = [
    ...many(4, () => filed('loud', { agent: 'loud', count: 9 })),
    filed('quiet', { agent: 'quiet', count: 2 }),
    filed('elsewhere', { source: 'other' }),
  ]
  const order = inFairOrder(reports, (one) => ({ repo: 'api', reports: [one] }))
  expect(order.map(({ text }) => text.title.split(' ')[0]).join()).toBe('loud,elsewhere,loud,quiet,loud,loud')
})

test('triage is kept through a kill during the build, a new name for the repo and another list of sources', async () => {
  const world = await feedbackWorld({ items: [report(1), report(2, 'other')], inputs: INSTANT_COMMANDS })
  world.model.script = model({ finish: () => killed.child.kill('SIGKILL') && call('finish') })
  const killed = world.start()
  await killed.finished
  Object.assign(world.repo, { fullName: 'acme/core', name: 'core', formerNames: ['acme/api'] })

  // The judge reads the repo's code, and not what the build before it has left in the clone.
  const seen = []
  const verdict = (request) => seen.push(request.toolResults[0]?.text) && judging()(request)
  world.model.script = model({ verdict })
  const downloadedFiles = { 'more.json': JSON.stringify([report(3, 'third')]) }
  const inputs = { 'feedback-sources': `${world.feed.url}\nmore.json` }
  const run = await world.run(inputs, { repository: 'acme/core', downloadedFiles })
  expect(run.modelCalls.map(({ tools }) => tools.at(-1)).join()).toMatch(/^finish.*group,verdict,verdict$/)
  expect(callsTo(run, 'group').flatMap(reportsIn)).toMatchObject([{ id: '3' }])
  expect(seen.at(-1)).toContain('slice(offset, limit)')
  expect(run.result.clusters).toHaveLength(3)
})

test('a run that is held up notifies, and then not again until the cause is another', async () => {
  const world = await feedbackWorld({ inputs: { 'setup-command': 'false' } })
  const news = async (inputs) => {
    const { notify, message } = (await world.run(inputs)).outputs
    return notify === 'true' && /Held up: acme\/api, (.*) \(/.exec(message)[1]
  }
  expect([await news(), await news()]).toEqual([expect.stringContaining('its setup'), false])
  expect(await news({ ...INSTANT_COMMANDS, 'max-cost-usd': 0.01 })).toBe('at max-cost-usd')
  world.model.script = () => spendLimit()
  expect([await news(INSTANT_COMMANDS), await news(INSTANT_COMMANDS)]).toEqual(["by the model's API", false])
})
