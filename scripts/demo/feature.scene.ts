import { call, calls, inTurn, issueEvent, type Script } from '../../__tests__/stand-ins/index.js'
import { MINUTE_MS } from '../../src/core/time.js'
import { heading, openStage, readable, type StageOptions, serviceFiles } from './stage.js'

const ISSUES = [
  {
    title: 'Filter runs by job',
    body: 'I only care about the `export` job, and have to fetch every run to find its ones. Could `GET /runs?job=export` list just those? It should work together with `status`, and an unknown job should get a 400, as an unknown status does.',
  },
  { title: 'Make the API nicer', body: 'It feels awkward to use. Can this be improved?' },
]

const NEW_TEST = `test('lists the runs of one job', async (t) => {
  const call = await connect(t, createApp({ runs: sampleRuns(6) }))
  assert.deepEqual(ids(await call('/runs?job=export')), [3, 6])
  assert.deepEqual(ids(await call('/runs?job=export&status=failed')), [6])
  assert.equal((await call('/runs?job=lost')).status, 400)
})

`

const edit = (path: string, old: string, replacement: string) => call('edit', { path, old, new: replacement })

const build = inTurn(
  calls([call('read', { path: 'src/runs.js' }), call('read', { path: 'test/runs.test.js' })]),
  calls([
    edit('src/runs.js', '  const limit =', "  const job = query.get('job')\n  const limit ="),
    edit(
      'src/runs.js',
      '  if (!Number.isInteger(limit)',
      `  if (job && !JOBS.includes(job)) return problem(400, \`job must be one of \${JOBS.join(', ')}\`)\n  if (!Number.isInteger(limit)`,
    ),
    edit(
      'src/runs.js',
      'status ? runs.filter((run) => run.status === status) : runs',
      'runs.filter((run) => (!status || run.status === status) && (!job || run.job === job))',
    ),
    edit('test/runs.test.js', "test('refuses a bad query'", `${NEW_TEST}test('refuses a bad query'`),
    edit(
      'README.md',
      'Takes `status`, `limit` (20; at most 100) and `offset`       ',
      'Takes `status`, `job`, `limit` (20; at most 100) and `offset`',
    ),
  ]),
  call('finish', {
    outcome: 'done',
    type: 'feat',
    title: 'Filter runs by job',
    summary:
      '`GET /runs` now takes `job`, alone or with `status`. An unknown job gets a 400 that lists the known ones.',
    changes: [
      { path: 'src/runs.js', change: 'Check the `job` parameter and filter by it' },
      { path: 'test/runs.test.js', change: 'Cover the filter alone, with a status, and with an unknown job' },
      { path: 'README.md', change: 'List the new parameter' },
    ],
    extra: {
      name: 'Filter runs by job',
      what: 'You can now ask for the runs of one job, such as exports. The rest are left out of the list.',
      why: 'Someone who follows one job had to fetch every run and sort through them. Now one request does it.',
      how: 'The list reads a job parameter and checks it against the known jobs. It is applied in the same pass as the status filter. Paging and the total then count only the matching runs.',
      next: 'Runs could be filtered by date in the same way.',
    },
  }),
)

const ask = call('finish', {
  outcome: 'needs-info',
  summary: 'Which request did you find awkward, and what would you like it to return instead?',
})

const script: Script = (request) => (request.firstUserText.includes(ISSUES[0].title) ? build(request) : ask)

/** A maintainer labels a clear issue and a vague one. Then the schedule finds nothing left to pay for. */
export async function play(options: StageOptions) {
  const stage = await openStage(script, { repo: { files: serviceFiles() } }, options)
  const issues = ISSUES.map((fields) => stage.world.repo.addIssue({ ...fields, createdAt: Date.now() - MINUTE_MS }))
  try {
    for (const issue of issues) {
      heading(`A maintainer labels issue #${issue.number}: ${issue.title}`)
      console.log(issue.body)
      const { outputs } = await stage.run({ mode: 'feature' }, issueEvent(issue.label('ai-build')))
      if (outputs['pr-number']) {
        stage.showPull(Number(outputs['pr-number']))
        heading('The message output')
        console.log(outputs.message)
      }
      heading(`The comment on issue #${issue.number}`)
      console.log(readable(issue.comments.at(-1)?.body ?? 'There is none.'))
    }
    heading('The next scheduled run')
    const { modelCalls } = await stage.run({ mode: 'feature' }, { event: { name: 'schedule' } })
    console.log(`\nModel calls in that run: ${modelCalls.length}`)
  } finally {
    await stage.close()
  }
}
