import { expect, test } from 'vitest'
import { call, calls, inTurn, noCredit, withUsage } from '../stand-ins/model/index.js'
import { finish, SAMPLE_FILES } from '../support/sample.js'
import {
  ANNOUNCEMENT,
  approvedIssue,
  ending,
  featureWorld,
  giveUp,
  NOTHING,
  note,
  outcomes,
  part,
  SCHEDULE,
  spent,
} from './support.js'

const files = SAMPLE_FILES

test('of three repos one ships, one is covered and one is unreadable', async () => {
  const world = await featureWorld({ token: { kind: 'app' } })
  approvedIssue(world.repo, { number: 42 })
  world.repo.addIssue({ number: 4 })
  world.repo.addPull({ body: 'Closes #4' })
  const web = world.github.addRepo('acme/web', { files })
  approvedIssue(web)
  const theirs = web.addPull({ body: 'Fixes #1' })

  const run = await world.run({ repos: '- acme/gone\n- acme/web\n- acme/api - the public API' }, SCHEDULE)

  expect(ending(run)).toEqual(['partial', 'FEATURE_OK', 0])
  expect(outcomes(run)).toEqual(['acme/gone failed', 'acme/web covered', 'acme/api opened'])
  expect(run.result.repos[1].pr).toBe(theirs.url)
  expect(run.errors).toEqual([{ target: 'acme/gone', message: expect.stringContaining('404') }])
  expect(world.repo.pulls.at(-1).body).toContain('Closes #42')
  expect(part(run, 'task')).toContain('the public API')
  expect(run.requests.filter(({ kind, path }) => kind === 'git' && !path.includes('/acme/api'))).toEqual([])
  expect(run.outputs.message.match(/Feature Built/g)).toHaveLength(1)
})

test('an idle run reads its issues while the cache is still being restored', async () => {
  const world = await featureWorld({ script: giveUp('nothing-to-do', 'The code does this already.') })
  approvedIssue(world.repo)
  await world.run({}, SCHEDULE)
  const issueRead = new Promise((resolve) =>
    world.github.intercept(({ operation }) => operation === 'IssueStory' && resolve(undefined)),
  )
  world.cache.intercept(() => issueRead)
  // A run that waited for the cache first would give up on it, forget the attempt, and ask the model again.
  expect(spent(await world.run({}, SCHEDULE))).toEqual(NOTHING)
})

test('takes the spec, then ideas, then issues, one a run, and declined work stays declined without the cache', async () => {
  const ideas = 'acme/web: Not for this repo\n# later\n- Add a --json flag.\nACME/api: Add paging'
  const world = await featureWorld({
    inputs: { ideas, target: 'watched:Add a dark mode', repos: 'acme/api, acme/web' },
  })
  const web = world.github.addRepo('acme/web', { files })
  approvedIssue(world.repo)
  const run = (inputs = {}) => world.run(inputs, { env: { ACTIONS_CACHE_URL: undefined } })

  expect(outcomes(await run())).toEqual(['acme/api opened'])
  world.repo.pulls[0].close()
  const second = await run({ target: 'watched:add a  DARK mode.' })
  expect(part(second, 'untrusted')).toContain('Declined pull requests:\n#2 docs: Add notes')
  await run({ target: 'watched:Add a dark mode --fix-issues' })
  await run()

  expect(world.repo.pulls.map(({ head }) => head.replace(/-[\da-f]{12}$/, ''))).toEqual([
    'feat/add-a-dark-mode',
    'feat/add-a-json-flag',
    'feat/issue-1',
    'feat/add-paging',
  ])
  const capped = await run({ ideas: `${ideas}\nOne more` })
  expect([outcomes(capped), spent(capped), web.pulls]).toEqual([['acme/api declined'], NOTHING, []])
  expect(capped.summary).toContain('(capped)')
})

test('fails closed when GitHub cannot be read, and refuses a private repo in a public run', async () => {
  const world = await featureWorld({ token: { kind: 'app' } })
  approvedIssue(world.repo)
  approvedIssue(world.github.addRepo('acme/secret', { files, private: true }))
  for (const operation of ['Survey', 'IssueStory', 'History', 'Standing']) {
    const remove = world.github.intercept(
      (request) => request.operation === operation && { status: 403, message: 'No' },
    )
    const run = await world.run()
    expect([...ending(run), spent(run)]).toEqual(['failed', 'ERROR', 1, NOTHING])
    remove()
  }
  const run = await world.run({ repos: 'acme/secret' })
  expect([run.errors[0].message, spent(run)]).toEqual([expect.stringContaining('is private'), NOTHING])
})

test('a repo that breaks the query it shares fails alone', async () => {
  const world = await featureWorld()
  world.github.addRepo('acme/huge', { files })
  world.github.intercept(({ body }) => body?.query?.includes('"huge"') && { status: 502 })
  expect(outcomes(await world.run({ repos: 'acme/huge, acme/api' }))).toEqual([
    'acme/huge failed',
    'acme/api nothing-to-do',
  ])
})

test('empty and mistaken inputs end before any request', async () => {
  const world = await featureWorld()
  const repos = '# none yet'
  expect(ending(await world.run({ repos }))).toEqual(['skipped', 'FEATURE_NO_CONFIG', 0])
  expect(ending(await world.run({ repos, target: 'dormant' }))).toEqual(['skipped', 'REPO_REVIVE_NO_CONFIG', 0])
  const bad = await world.run({ target: 'wached', 'stale-models': 'gpt-4', ideas: 'acme/api:' })
  expect([bad.exitCode, bad.errors.map(({ target }) => target)]).toEqual([1, ['target', 'ideas', 'stale-models']])
  expect(bad.errors[0].message).toMatch(/"wached".*external\[:<owner\/repo>\[#N]]/)
  expect(world.github.requests).toEqual([])
})

test('the repos that the budget did not reach go first next time', async () => {
  const costly = () => withUsage(call('list', { path: '.' }), { output_tokens: 600_000 })
  const world = await featureWorld({ script: costly, token: { kind: 'app' }, inputs: { repos: 'acme/api, acme/web' } })
  for (const repo of [world.repo, world.github.addRepo('acme/web', { files })]) approvedIssue(repo)

  const first = await world.run({}, SCHEDULE)
  expect([first.outputs.status, outcomes(first)]).toEqual(['partial', ['acme/api failed', 'acme/web not-reached']])

  world.model.script = noCredit
  const second = await world.run({}, SCHEDULE)
  expect([second.outputs.status, outcomes(second)]).toEqual(['failed', ['acme/api not-reached', 'acme/web failed']])

  world.model.script = note()
  const third = await world.run({}, SCHEDULE)
  expect(outcomes(third)).toEqual(['acme/api opened', 'acme/web opened'])
  expect(third.outputs.message.match(/Feature Built.*/g)).toEqual([
    expect.stringContaining('api'),
    expect.stringContaining('web'),
  ])
})

test('an idea that leads nowhere makes way for the next, and is not paid for again', async () => {
  const script = (request) => (request.text.includes('Be better') ? giveUp('needs-info', 'How?')() : note()(request))
  const world = await featureWorld({ script, inputs: { ideas: 'Be better\nAdd notes' } })
  expect(outcomes(await world.run({}, SCHEDULE))).toEqual(['acme/api opened'])
  expect(spent(await world.run({ ideas: '- [ ] Be better\n- [x] Add notes' }, SCHEDULE))).toEqual(NOTHING)
})

test('a red base stops an idea before any spend, but not an approved issue', async () => {
  const world = await featureWorld({ inputs: { ideas: 'Add paging\nAdd sorting', 'check-command': 'false' } })
  approvedIssue(world.repo)
  const run = await world.run()
  expect([run.outputs.status, run.result.repos[0].proof, run.modelCalls.length]).toEqual(['partial', 'base-red', 2])
  expect(world.repo.pulls).toMatchObject([{ head: 'feat/issue-1', draft: true }])
})

test('a branch whose pull request was refused is finished by the next run, whatever that is asked', async () => {
  const world = await featureWorld({ repo: { allowActionsPrs: false } })
  const refused = await world.run({ target: 'build:Add notes' })
  expect(ending(refused)).toEqual(['partial', 'FEATURE_BLOCKED', 0])
  world.repo.allowActionsPrs = true
  const run = await world.run({}, SCHEDULE)
  expect([outcomes(run), run.modelCalls, run.cloned]).toEqual([['acme/api opened'], [], false])
  expect(world.repo.pulls[0].head).toMatch(/^ai\/add-notes-/)
  expect(run.outputs.message).toMatch(/Feature Built.*\n\ndocs: add notes\n\nPR: /)
})

test('a standard document goes to disk without passing through the model, under the path policy', async () => {
  const document = (path, key = 'contributor_covenant') => ['standard_document', { kind: 'code-of-conduct', key, path }]
  const script = inTurn(
    calls([
      document('CODE_OF_CONDUCT.md'),
      document('.github/CODE_OF_CONDUCT.md'),
      document('X.md', 'unknown'),
      ['standard_document', { kind: 'license', key: 'MIT', path: 'LICENSE' }],
    ]),
    call('edit', { path: 'CODE_OF_CONDUCT.md', old: '[INSERT CONTACT METHOD]', new: 'conduct@acme.test' }),
    finish(['CODE_OF_CONDUCT.md', 'LICENSE'], { type: 'docs', extra: ANNOUNCEMENT }),
  )
  const world = await featureWorld({ script })
  const run = await world.run({ target: 'build:Add a code of conduct, with conduct@acme.test as the contact' })
  expect(part(run, 'task')).toContain('conduct@acme.test')
  expect(run.modelCalls[1].toolResults.map(({ text }) => text)).toEqual([
    expect.stringContaining('Placeholders: [INSERT CONTACT METHOD]'),
    expect.stringContaining('is protected'),
    expect.stringContaining('no code-of-conduct with the key unknown'),
    expect.stringContaining('[year], [fullname]'),
  ])
  expect(world.repo.file(world.repo.pulls[0].head, 'CODE_OF_CONDUCT.md')).toContain(
    'Be kind. Report problems to conduct@acme.test',
  )
  expect(run.modelCalls.at(-1).text).not.toContain('Be kind')
})
