import { call, calls, eventFor, inTurn, issueEvent, type Script } from '../../__tests__/stand-ins/index.js'
import { MINUTE_MS } from '../../src/core/time.js'
import { heading, openStage, proofsOf, readable, type StageOptions, serviceFiles } from './stage.js'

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

const SECOND_TEST = `test('lists the runs of several jobs', async (t) => {
  const call = await connect(t, createApp({ runs: sampleRuns(6) }))
  assert.equal((await call('/runs?job=import,export')).body.total, 4)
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
      'Takes `status`, `limit` (20; at most 100) and `offset`',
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

const REVIEW = 'I follow two jobs, so this should take several.'
const ON_THE_LINE = 'Please accept `job=import,export`.'
const FILTER = '(!status || run.status === status) && (!job || run.job === job)'
const FILTER_OF_SEVERAL = '(!status || run.status === status) && (!jobs || jobs.includes(run.job))'
const SUMMARY =
  '`GET /runs` now takes `job`: one name or several with commas, alone or with `status`. An unknown job gets a 400.'

const takeReview = inTurn(
  calls([
    edit('src/runs.js', "const job = query.get('job')", "const jobs = query.get('job')?.split(',')"),
    edit('src/runs.js', 'job && !JOBS.includes(job)', 'jobs?.some((job) => !JOBS.includes(job))'),
    edit('src/runs.js', FILTER, FILTER_OF_SEVERAL),
    edit('test/runs.test.js', "test('refuses a bad query'", `${SECOND_TEST}test('refuses a bad query'`),
  ]),
  call('finish', {
    outcome: 'done',
    type: 'feat',
    title: 'Take several jobs',
    summary: '`job` may now list several names, with commas between them.',
    changes: [
      { path: 'src/runs.js', change: 'Split `job` at its commas' },
      { path: 'test/runs.test.js', change: 'Cover two jobs' },
    ],
    extra: { pull: { summary: SUMMARY } },
  }),
)

const PAGE_END = ['matching.slice(offset, limit)', 'matching.slice(offset, offset + limit)']

/** Replaces the conflict that it was shown, from its first marker to its last. */
const resolve = inTurn(
  call('shell', { command: 'cat src/runs.js' }),
  ({ lastUserText }) =>
    edit(
      'src/runs.js',
      /<{7}[\s\S]*>{7}.*/.exec(lastUserText)?.[0] ?? '',
      `  const matching = runs.filter((run) => ${FILTER_OF_SEVERAL})\n  return { status: 200, body: { runs: ${PAGE_END[1]}, total: matching.length } }`,
    ),
  call('finish', {
    outcome: 'done',
    type: 'feat',
    title: 'Filter runs by job',
    summary:
      'Both sides changed the end of `listRuns`. It keeps the filter by job, and the page end that `main` fixed.',
    changes: ['README.md', 'src/runs.js', 'test/runs.test.js'].map((path) => ({ path, change: 'Filter by job' })),
    extra: { pull: { summary: SUMMARY } },
  }),
)

const script: Script = (request) => {
  const about = (text: string) => request.firstUserText.includes(text)
  if (about('no longer merges')) return resolve(request)
  if (about(REVIEW)) return takeReview(request)
  return about(ISSUES[0].title) ? build(request) : ask
}

const SCHEDULE = { event: { name: 'schedule' } }

/** A maintainer labels a clear issue and a vague one. The pull request takes a review, meets a conflict and ends mergeable. */
export async function play(options: StageOptions) {
  const stage = await openStage(script, { repo: { files: serviceFiles() } }, options)
  const { repo } = stage.world
  const issues = ISSUES.map((fields) => repo.addIssue({ ...fields, createdAt: Date.now() - MINUTE_MS }))
  try {
    const outcomes = []
    for (const issue of issues) {
      heading(`A maintainer labels issue #${issue.number}: ${issue.title}`)
      console.log(issue.body)
      const { outputs, result } = await stage.run({ mode: 'feature' }, issueEvent(issue.label('ai-build')))
      outcomes.push(result.repos[0]?.outcome)
      if (outputs['pr-number']) {
        stage.showPull(Number(outputs['pr-number']))
        heading('The message output')
        console.log(outputs.message)
      }
      showLastComment(issue)
    }
    stage.expectScripted('The outcomes of the issues', outcomes, ['opened', 'needs-info'])
    if (repo.pulls[0]) await seeThrough(stage, repo.pulls[0])
    heading('The next scheduled run')
    const { modelCalls } = await stage.run({ mode: 'feature' }, SCHEDULE)
    console.log(`\nModel calls in that run: ${modelCalls.length}`)
    stage.expectScripted('The number of model calls in the last run', modelCalls.length, 0)
  } finally {
    await stage.close()
  }
}

async function seeThrough(stage: Awaited<ReturnType<typeof openStage>>, pull) {
  const { repo } = stage.world
  heading(`A maintainer requests changes on #${pull.number}`)
  console.log(`${REVIEW}\nOn src/runs.js: ${ON_THE_LINE}`)
  const review = pull.review({ author: 'maintainer', state: 'CHANGES_REQUESTED', body: REVIEW })
  const line =
    repo
      .file(pull.head, 'src/runs.js')
      .split('\n')
      .findIndex((text) => text.includes("get('job')")) + 1
  pull.thread({ path: 'src/runs.js', line: line || 1, body: ON_THE_LINE, review })
  await stage.run({ mode: 'feature' }, eventFor(review))
  showLastComment(pull)

  heading('Someone fixes the next line on main')
  const fixed = repo.file('main', 'src/runs.js').replace(...PAGE_END)
  repo.commit('main', { 'src/runs.js': fixed }, { message: 'End a page after its offset' })
  console.log(`#${pull.number} is ${pull.readMergeable()}. The schedule runs.`)
  await stage.run({ mode: 'feature' }, SCHEDULE)
  showLastComment(pull)
  stage.showPull(pull.number)
  heading(`#${pull.number} is ${pull.readMergeable()}`)
  console.log(repo.git('log', '--graph', '--oneline', pull.head))
  stage.expectScripted('The proofs of the build, the review and the merge', proofsOf(pull), Array(3).fill('red-green'))
  stage.expectScripted('The pull request', pull.readMergeable(), 'MERGEABLE')
}

function showLastComment(item) {
  heading(`The comment on #${item.number}`)
  console.log(readable(item.comments.at(-1)?.body ?? 'There is none.'))
}
