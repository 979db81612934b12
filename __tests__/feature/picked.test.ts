import { describe, expect, test } from 'vitest'
import { isoDate } from '../../src/core/time.js'
import { stamp, stampMarker, stampTrailer } from '../../src/record/stamp.js'
import { SAMPLE_FILES } from '../support/sample.js'
import { daysAgo, ending, featureWorld, giveUp, NOTHING, note, outcomes, part, SCHEDULE, spent } from './support.js'

const files = SAMPLE_FILES
const stampOf = (kind: string, ...keys: string[]) => stamp({ mode: 'feature', name: keys[0], kind, keys }, 'checks')
const pastPull = (repo, kind: string, days: number) =>
  repo.addPull({ author: 'build-app[bot]', body: stampMarker(stampOf(kind, `${kind}-1`)), mergedAt: daysAgo(days) })

describe('external', () => {
  test("a stranger's comment buys no new try at an issue that nobody approved", async () => {
    const world = await featureWorld({
      script: giveUp('needs-info', 'How?'),
      inputs: { target: 'external --fix-issues' },
    })
    const issue = world.repo.addIssue({ labels: ['bug'] })
    expect((await world.run({}, SCHEDULE)).modelCalls).toHaveLength(1)
    issue.comment('+1')
    expect(spent(await world.run({}, SCHEDULE))).toEqual(NOTHING)
  })

  test('takes one issue, by label, as untrusted text, and goes through a fork', async () => {
    const world = await featureWorld({ token: { kind: 'user', login: 'contributor' } })
    const theirs = world.github.addRepo('other/lib', { files })
    theirs.addIssue({ title: 'Unlabelled' })
    theirs.addIssue({ title: 'An easy one', labels: ['good first issue'] })
    theirs.addIssue({ title: 'Taken', labels: ['bug'], assignees: ['maintainer'] })
    theirs.addIssue({ title: 'A real bug', labels: ['Bug'] }).comment('Me too')

    const run = await world.run({ target: 'external:other/lib' })

    expect([...ending(run), run.result.branch]).toEqual(['ok', 'FEATURE_OK', 0, 'external'])
    expect(part(run, 'untrusted')).toContain('A real bug')
    expect(part(run, 'task')).not.toContain('A real bug')
    expect([theirs.pulls[0].head, theirs.pulls[0].headRepo.fullName]).toEqual(['ai/issue-4', 'contributor/lib'])

    const remove = world.github.intercept(
      ({ operation }) => operation.match(/^POST .*pulls$/) && { status: 403, message: 'No' },
    )
    expect(outcomes(await world.run({ target: 'build:other/lib' }))).toEqual(['other/lib pull-refused'])
    remove()
    expect((await world.run({ target: 'build:other/lib' })).modelCalls).toEqual([])
    await world.run({ target: 'build:other/lib: add retries: two' })
    await world.run({ target: 'external:other/lib#1' })
    expect(theirs.pulls.map(({ head }) => head)).toEqual([
      'ai/issue-4',
      'ai/issue-2',
      expect.stringMatching(/^ai\/add-retries-two-/),
      'ai/issue-1',
    ])
    expect(theirs.issues.flatMap(({ comments }) => comments)).toHaveLength(1)
  })

  test('with no issue makes one improvement at a time, and never offers a declined one again', async () => {
    const world = await featureWorld({ inputs: { target: 'external:acme/api' } })
    const issuesOnly = await world.run({ target: 'external:acme/api --fix-issues' })
    expect([outcomes(issuesOnly), spent(issuesOnly)]).toEqual([['acme/api nothing-to-do'], NOTHING])

    await world.run()
    const open = await world.run()
    expect([outcomes(open), spent(open)]).toEqual([['acme/api covered'], NOTHING])

    world.repo.pulls[0].close()
    const repeated = await world.run()
    expect(part(repeated, 'untrusted')).toContain('Declined pull requests:\n#1 docs: Add notes')
    expect([outcomes(repeated), repeated.writes]).toEqual([['acme/api declined'], []])

    world.repo.commit('main', { 'new.txt': 'new' })
    world.model.script = note('Explain paging')
    await world.run()
    expect(world.repo.pulls.map(({ head }) => head)).toEqual(['ai/improvement-1', 'ai/improvement-2'])
  })

  test('picks the last pushed repo that has rested, and moves on from one with nothing worth doing', async () => {
    const script = giveUp('nothing-to-do', 'Nothing is worth a review.')
    const inputs = { target: 'external', repos: 'acme/*' }
    const world = await featureWorld({ script, inputs, token: { kind: 'app' }, repo: { pushedAt: daysAgo(9) } })
    pastPull(world.github.addRepo('acme/busy', { files, pushedAt: daysAgo(1) }), 'idea', 6)
    pastPull(world.github.addRepo('acme/rested', { files, pushedAt: daysAgo(2) }), 'idea', 8)

    const first = await world.run({}, SCHEDULE)
    expect(ending(first)).toEqual(['skipped', 'FEATURE_SKIP', 0])
    expect(first.result.repos.map(({ repo, reason }) => [repo, reason])).toEqual([
      ['acme/rested', 'Nothing is worth a review.'],
      ['acme/busy', expect.stringContaining('last 7 days')],
    ])
    expect((await world.run({}, SCHEDULE)).modelCalls.map(({ text }) => /Repo: (.*)/.exec(text)[1])).toEqual([
      'acme/api',
    ])
    expect(spent(await world.run({}, SCHEDULE))).toEqual(NOTHING)
  })
})

describe('dormant', () => {
  const extra = { post: 'It is back, @everyone.', description: 'Pages of things', topics: ['paging'] }

  test('revives the repo with the highest score, audits its model names and drafts a post', async () => {
    const world = await featureWorld({ script: note('Refresh', extra), token: { kind: 'app' } })
    const add = (name, stars, days, more = {}) =>
      world.github.addRepo(`acme/${name}`, { files, stars, committedAt: daysAgo(days), ...more })
    add('small', 99, 3000)
    add('active', 9000, 59)
    add('archived', 9000, 900, { archived: true })
    pastPull(add('revived', 9000, 900), 'revival', 29)
    add('starred', 300, 61)
    const models = 'gpt-4\ngpt-4o\ngpt-4.1\n"gpt-4-turbo"\nclaude-2-new\n'
    const best = add('best', 200, 999, { files: { ...files, 'models.txt': models } })
    best.commit('main', { 'bump.txt': '1' }, { author: 'dependabot[bot]' })

    const run = await world.run({
      target: 'dormant',
      repos: 'acme/*, acme/archived',
      'stale-models': '- gpt-4 -> gpt-6\nclaude-2 => claude-2-new',
    })

    expect(ending(run)).toEqual(['ok', 'REPO_REVIVE_OK', 0])
    expect(outcomes(run)[0]).toBe('acme/best opened')
    expect(run.result.repos.map(({ repo }) => repo)).not.toContain('acme/starred')
    expect(part(run, 'untrusted')).toContain('Outdated model names:\ngpt-4 -> gpt-6: models.txt:1, models.txt:4\n\n')
    expect(best.pulls[0].head).toBe(`chore/revive-${isoDate(Date.now())}`)
    expect(best.pulls[0].body).toContain('- Description: Pages of things\n- Topics: `paging`')
    expect([best.description, best.topics]).toEqual([null, []])
    expect(run.result.post_draft).toBe(`It is back, @\u200beveryone. ${best.url}`)
    expect(run.outputs.message).toContain(run.result.post_draft)

    const again = await world.run({ target: 'dormant:acme/best' })
    expect([...ending(again), outcomes(again), spent(again)]).toEqual([
      'skipped',
      'REPO_REVIVE_SKIP',
      0,
      ['acme/best covered'],
      NOTHING,
    ])
  })

  test('with --fix-issues takes only an issue, and sends back a post that is too long', async () => {
    const long = note('Fix', { post: 'x'.repeat(280) })
    const script = (request) => (request.turn < 3 ? long(request) : note('Fix', extra)({ ...request, turn: 2 }))
    const world = await featureWorld({ script, inputs: { target: 'dormant:acme/api --fix-issues' } })
    expect(spent(await world.run())).toEqual(NOTHING)
    world.repo.addIssue()
    const run = await world.run()
    expect(run.modelCalls[2].lastUserText).toContain('extra.post')
    expect(world.repo.pulls[0].body).toContain('Closes #1')
  })

  test("finishes an earlier day's branch without building", async () => {
    const world = await featureWorld()
    const message = `docs: Add a quick start\n\nIt had none.\n\n${stampTrailer(stampOf('revival', 'revive-2020-01-01', 'revival-1'))}\n`
    world.repo.commit('chore/revive-2020-01-01', { 'START.md': 'Run it.' }, { message })
    const run = await world.run({ target: 'dormant' })
    expect([...ending(run), run.modelCalls, run.cloned]).toEqual(['ok', 'REPO_REVIVE_OK', 0, [], false])
    expect(world.repo.pulls).toMatchObject([{ head: 'chore/revive-2020-01-01', title: 'docs: Add a quick start' }])
    expect(run.result.post_draft).toContain('Add a quick start')
  })
})
