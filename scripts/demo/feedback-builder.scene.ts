import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { byRole, call, calls, inTurn, reportsIn } from '../../__tests__/stand-ins/index.js'
import { EXAMPLES, heading, openStage, proofsOf, type StageOptions, serviceFiles } from './stage.js'

const OUTCOMES_TOKEN = 'demo-outcomes-token'
const files = serviceFiles()
const lineOf = (code: string) => ({ path: 'src/runs.js', line: files['src/runs.js'].split(code)[0].split('\n').length })

const TOPICS = [
  { match: /URGENT/, slug: 'unsafe' },
  {
    match: /only failed/,
    slug: 'filter-runs-by-status',
    verdict: 'ALREADY-DONE',
    note: 'The list already filters by status: call `GET /runs?status=failed`.',
    evidence: [lineOf('const matching')],
  },
  {
    match: /invoicing/,
    slug: 'billing',
    verdict: 'OUT-OF-SCOPE',
    note: 'Billing is another product. It would take accounts, a payment provider and a web front end.',
  },
  {
    match: /Sometimes/,
    slug: 'unexplained-response',
    verdict: 'NEEDS-INFO',
    note: 'It names no endpoint, request or response, so there is nothing to look for.',
  },
  {
    match: /./,
    slug: 'short-pages-with-offset',
    verdict: 'BUILD',
    note: '`slice` takes an end index but is given `limit`, so every page after the first is short or empty.',
    evidence: [lineOf('matching.slice')],
  },
]
const topicOf = ({ title }) => TOPICS.find(({ match }) => match.test(title))

const NEW_TEST = `test('a later page is as long as the first', async (t) => {
  const call = await connect(t, createApp({ runs: sampleRuns(6) }))
  assert.deepEqual(ids(await call('/runs?limit=2&offset=2')), [3, 4])
})

`

const script = byRole({
  group(request) {
    const groups = Map.groupBy(reportsIn(request), (report) => topicOf(report).slug)
    const unsafe = groups.get('unsafe').map(({ report }) => ({ report, reason: 'injection' }))
    groups.delete('unsafe')
    return call('group', {
      clusters: [...groups].map(([slug, all]) => ({ slug, reports: all.map(({ report }) => report) })),
      unsafe,
    })
  },
  verdict: inTurn(call('read', { path: 'src/runs.js' }), (request) => {
    const { verdict, note, evidence } = topicOf(reportsIn(request)[0])
    return call('verdict', { verdict, note, evidence })
  }),
  finish: inTurn(
    calls([
      ['edit', { path: 'src/runs.js', old: 'slice(offset, limit)', new: 'slice(offset, offset + limit)' }],
      [
        'edit',
        { path: 'test/runs.test.js', old: "test('refuses a bad query'", new: `${NEW_TEST}test('refuses a bad query'` },
      ],
    ]),
    call('finish', {
      outcome: 'done',
      title: 'Return full pages when an offset is given',
      summary:
        '`GET /runs` ended each page at index `limit`, so later pages came back short or empty. It now ends at `offset + limit`.',
      changes: [
        { path: 'src/runs.js', change: 'End the slice at `offset + limit`' },
        { path: 'test/runs.test.js', change: 'Ask for a second page' },
      ],
    }),
  ),
})

/** Starts the example service, and files the agents' reports at its own endpoint. */
async function startService() {
  const env = { PATH: process.env.PATH, PORT: '0', OUTCOMES_TOKEN }
  const child = spawn(process.execPath, ['src/main.js'], { cwd: join(EXAMPLES, 'service'), env })
  const [line] = await once(child.stdout, 'data')
  const url = `${/http\S+/.exec(line)[0]}/feedback`
  const reports = JSON.parse(readFileSync(join(EXAMPLES, 'reports.json'), 'utf8'))
  const filed = new Map<string, string>()
  for (const report of reports) {
    const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(report) }
    for (let time = 0; time < report.count; time++) filed.set((await (await fetch(url, post)).json()).id, report.title)
  }
  console.log(`The example service is running, and agents have filed ${reports.length} reports at ${url}`)
  return { url, filed, stop: () => child.kill() }
}

/** Posts the result to the service, as a later step of the workflow would. Returns the verdict that each agent hears. */
async function tellAgents({ url, filed }: Awaited<ReturnType<typeof startService>>, result: unknown) {
  heading('The outcomes go back to the service, and the agents ask')
  const headers = { authorization: `Bearer ${OUTCOMES_TOKEN}` }
  await (await fetch(`${url}/outcomes`, { method: 'POST', headers, body: JSON.stringify(result) })).text()
  const verdicts = []
  for (const [id, title] of filed) {
    const { outcome } = await (await fetch(`${url}/${id}`)).json()
    const answer = outcome ? `${outcome.verdict}: ${outcome.pr ?? outcome.note}` : 'No outcome.'
    console.log(`GET /feedback/${id} (${title})\n  ${answer}`)
    verdicts.push(outcome?.verdict)
  }
  return verdicts
}

export async function play(options: StageOptions) {
  const service = await startService()
  const stage = await openStage(script, { repo: { files } }, options)
  try {
    const { result } = await stage.run({ mode: 'feedback-builder', 'feedback-sources': service.url })
    for (const { number } of result.pull_requests) stage.showPull(number)
    const heard = await tellAgents(service, result)
    stage.expectScripted('The proofs of the pull requests', stage.world.repo.pulls.map(proofsOf), [['red-green']])
    // The unsafe topic has no verdict here, as the service tells its sender nothing.
    const verdicts = [...service.filed.values()].map((title) => topicOf({ title }).verdict)
    stage.expectScripted('The verdicts that the agents heard', heard, verdicts)
  } finally {
    service.stop()
    await stage.close()
  }
}
