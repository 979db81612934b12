import { addPull, byRole, call, calls, claimsCall, inTurn, judgingClaims } from '../../__tests__/stand-ins/index.js'
import { heading, openStage, proofsOf, type StageOptions, serviceFiles } from './stage.js'

const BOT = 'review-bot[bot]'
const base = serviceFiles()

const RETRY = `import { getRun } from './runs.js'

const MAX_ATTEMPTS = 3

/** Queues a failed run again, as a new run. */
export function retryRun(runs, id) {
  const found = getRun(runs, id)
  if (found.status !== 200) return found
  const r = found.body
  if (r.status !== 'failed') return { status: 409, body: { error: \`Run \${id} has not failed\` } }
  const attempt = (r.attempt ?? 1) + 1
  if (attempt > MAX_ATTEMPTS) return { status: 409, body: { error: \`Run \${id} is out of attempts\` } }
  const retry = { id: runs.length, job: r.job, status: 'running', attempt }
  runs.push(retry)
  return { status: 201, body: retry }
}
`

const files = {
  'src/retry.js': RETRY,
  'src/app.js': base['src/app.js']
    .replace('import { cancelRun', "import { retryRun } from './retry.js'\n$&")
    .replace('(\\/cancel)?', '(\\/cancel|\\/retry)?')
    .replace(
      "    if (method === 'POST' &&",
      "    if (method === 'POST' && action === '/retry') return retryRun(runs, Number(id))\n$&",
    ),
  'docs/retries.md':
    '# Retries\n\n`POST /runs/:id/retry` starts a new run of the same job.\nThe failed run is never changed, because invoices refer to runs by id and outcome.\n',
  'test/retry.test.js': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { retryRun } from '../src/retry.js'
import { sampleRuns } from '../src/runs.js'

test('retries only a failed run', () => {
  assert.equal(retryRun(sampleRuns(4), 2).status, 201)
  assert.equal(retryRun(sampleRuns(4), 1).status, 409)
})
`,
}

const at = (path: string, code: string) => ({ path, line: files[path].split(code)[0].split('\n').length })
const NEW_ID = at('src/retry.js', 'const retry =')
const GUARD = at('src/retry.js', 'if (found.status')

/** One true finding, two false ones, a matter of taste, a person's question, and a summary that recaps them. */
function review(pull) {
  const bot = (place, body, more = {}) => pull.thread({ ...place, author: BOT, body, ...more })
  const duplicate = bot(
    NEW_ID,
    '**Potential issue: id collision.** `runs.length` may already be in use as an id, so `GET /runs/:id` could return the wrong run. Consider adding an `IdGenerator` class backed by `crypto.randomUUID()`.',
  )
  const crash = bot(
    at('src/retry.js', 'if (r.status'),
    '**Critical: null dereference.** For an unknown id the run is undefined, so reading `r.status` throws a TypeError and takes the server down. Add a null check.',
  )
  bot(
    at('src/app.js', "if (method === 'POST' &&"),
    '**Security: unvalidated input.** `id` comes straight from the URL. A value such as `abc` becomes `NaN` and reaches `retryRun` unchecked.',
  )
  bot(at('src/retry.js', 'const r ='), 'nit: `r` is a terse name. `run` would match the rest of the code.')
  const limit = bot(at('src/retry.js', 'const MAX_ATTEMPTS'), 'Retries are unbounded. Add a limit.', {
    isResolved: true,
  })
  pull.thread({
    ...at('src/retry.js', 'runs.push'),
    author: 'reviewer',
    body: 'Why a new run, and not the failed one set back to running?',
  })
  pull.thread({
    ...at('src/retry.js', 'return { status: 201'),
    author: 'reviewer',
    body: 'Should this be 202, as the job has not finished?',
    replies: [{ author: 'maintainer', body: 'The run exists as soon as we answer, so I would keep 201.' }],
  })
  pull.review({
    author: BOT,
    body: 'Adds a retry endpoint.\n\n- Retries are unbounded.\n- New ids may collide.\n- Unknown ids crash the server.\n\n<details><summary>Outside the diff</summary>\n\n`src/app.js`: the new route is not rate limited, so a client can queue runs without end.\n\n</details>',
  })
  const covers = { 3: limit, 4: duplicate, 5: crash }
  return Object.entries(covers).map(([line, { comments }]) => ({ at: Number(line), same_as: `t${comments[0].id}` }))
}

const afterReading = (path: string, claims: () => object[]) => (request) =>
  request.turn === 1 ? call('read', { path }) : claimsCall(claims())

const script = (recaps: object[]) =>
  byRole({
    claims: judgingClaims({
      'Adds a retry': afterReading('src/app.js', () => [
        ...recaps.map((recap) => ({ claim: 'Has a thread', kind: 'bug', ...recap })),
        {
          at: 9,
          claim: 'The retry route is not rate limited',
          kind: 'security',
          verdict: 'refuted',
          evidence: [at('src/app.js', 'const wait =')],
          answer: 'Every request is counted before it is routed, and a caller over the limit gets 429.',
        },
      ]),
      'id collision': [
        {
          claim: 'A retry reuses the id of the last run',
          kind: 'bug',
          verdict: 'confirmed',
          evidence: [NEW_ID],
          answer:
            'Ids start at 1, so with 45 runs the retry also gets id 45, and `GET /runs/45` returns the older run.',
          fix: 'use `runs.length + 1`',
          fix_lines: 1,
        },
      ],
      'null dereference': [
        {
          claim: 'An unknown id crashes the server',
          kind: 'bug',
          verdict: 'refuted',
          evidence: [GUARD],
          answer: '`getRun` answers 404 for an unknown id, and that is returned before the run is read.',
        },
      ],
      'unvalidated input': [
        {
          claim: 'A non-numeric id reaches `retryRun`',
          kind: 'security',
          verdict: 'refuted',
          evidence: [at('src/app.js', 'const [, id')],
          answer: 'The route matches digits only, so `/runs/abc/retry` gets 404.',
        },
      ],
      'terse name': [
        {
          claim: '`r` is too short a name',
          kind: 'taste',
          answer: 'The other handlers say `run`.',
          fix: 'rename `r` to `run`',
          fix_lines: 0,
        },
      ],
      'Why a new run': afterReading('docs/retries.md', () => [
        {
          claim: 'Why a new run and not a reset?',
          kind: 'question',
          evidence: [at('docs/retries.md', 'The failed run')],
          answer: 'Invoices refer to runs by id and outcome, so a failed run has to stay failed.',
        },
      ]),
    }),
    finish: inTurn(
      calls([
        ['write', { path: 'src/retry.js', content: RETRY.replace('runs.length', '$& + 1').replace(/\br\b/g, 'run') }],
      ]),
      (request) =>
        call('finish', {
          outcome: 'done',
          type: 'fix',
          title: 'Give a retry an id of its own',
          summary: 'A retry took the id of the last run. It now takes the next one.',
          changes: [{ path: 'src/retry.js', change: 'Use the next id, and name the run `run`' }],
          extra: { fixed: request.firstUserText.match(/^t\d+(?=:)/gm) },
        }),
    ),
  })

export async function play(options: StageOptions) {
  const recaps = []
  const stage = await openStage(script(recaps), { repo: { files: base } }, options)
  try {
    const pull = addPull(stage.world, {
      title: 'Retry a failed run',
      body: 'Adds `POST /runs/:id/retry`.',
      head: 'retry',
      files,
    })
    recaps.push(...review(pull))
    const before = pull.headSha
    await stage.run({
      mode: 'pr-feedback',
      'pull-request': pull.number,
      'allowed-bots': BOT,
      select: 'confirmed',
      respond: true,
    })
    heading('The commit that it pushed')
    console.log(stage.world.repo.git('log', '--patch', '--format=%s%n%n%b', `${before}..${pull.head}`) || 'None.')
    heading('The threads afterwards')
    for (const { path, line, isResolved, comments } of pull.threads) {
      console.log(`${path}:${line} (${isResolved ? 'resolved' : 'open'})`)
      for (const { author, body } of comments)
        console.log(`  ${author}: ${body.replace(/\]\(http.*?\)|\[(?=`)|\s*<!--.*/g, '')}`)
    }
    stage.expectScripted("The proofs of the author's commit and of the fix", proofsOf(pull), [null, 'checks'])
    const threads = pull.threads.map(
      ({ comments, isResolved }) => `${comments.length} ${isResolved ? 'resolved' : 'open'}`,
    )
    // The bot's four open findings get a reply. The last three threads are left as they were.
    const expected = [...Array(4).fill('2 resolved'), '1 resolved', '1 open', '2 open']
    stage.expectScripted("Each thread's length and state", threads, expected)
  } finally {
    await stage.close()
  }
}
