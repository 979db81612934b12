// One piece of work for each way that the action acts. The promises and the fault sweep all run from this table.
// The files in fixtures/v1 hold hashes of the words and code here, so add a scenario rather than reword one.
import { WORKFLOW_BOT } from '../../src/github/client/actors.js'
import { replyMarker } from '../../src/modes/pr-feedback/read/people.js'
import { marker } from '../../src/record/markers.js'
import { writeReview } from '../../src/record/receipt.js'
import { stamp, stampMarker } from '../../src/record/stamp.js'
import { addOurPull, addsNotes, COPYING_PAGE, MERGED_PAGE, resolves, WRITER } from '../feature/our-pull.js'
import { approvedIssue, daysAgo, fix, giveUp, minutesAgo, SCHEDULE } from '../feature/support.js'
import { model as feedbackModel, report } from '../feedback-builder/setup.js'
import { addPull, BOT, falseThread, PAGE, reviewOptions, trueThread } from '../pr-feedback/scene.js'
import { startFeed } from '../stand-ins/feed.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { eventFor, issueEvent } from '../support/issue-event.js'
import { FIX, finish, fixTheBug, INSTANT_CHECK, NEW_TEST, SAMPLE_FILES } from '../support/sample.js'
import { startWorld } from '../support/world.js'

const FEED_TOKEN = 'dummy-feed-token'

/** It also fails on meeting a credential. */
export const CHECK = `! env | grep -Eq 'gh[ps]_|sk-ant-|runtime-|-feed-' || exit 1; ${INSTANT_CHECK}`

const feedback = {
  mode: 'feedback-builder',
  options: { script: feedbackModel() },
  arrange({ feed }, said) {
    const words = (id) => ({ body: said(`Details of report ${id}.`), agent: said(`agent-${id}`) })
    feed.items.push(...[1, 2].map((id) => report(id, said('paging is broken'), words(id))))
    return { inputs: { 'feedback-sources': feed.url } }
  },
}

function labelledIssue({ repo }, said) {
  const issue = approvedIssue(repo, { title: said('Later pages are short'), body: said('Page two is empty.') })
  issue.comment(said('Seen with offset 2.'), { at: minutesAgo(50) })
  return { more: issueEvent(issue) }
}

const mendThreads = inTurn(calls([FIX, NEW_TEST]), ({ firstUserText }) =>
  finish(undefined, { extra: { fixed: firstUserText.match(/^(?:t\d+|check-[\w-]+)(?=:)/gm) } }),
)

/** `said` wraps every piece of outside text, so that a test can plant something in all of it. */
export const SCENARIOS = {
  reports: feedback,
  fork: { ...feedback, options: { ...feedback.options, token: { kind: 'user', login: 'outsider' } } },
  issue: { mode: 'feature', options: { script: fix }, arrange: labelledIssue },
  question: { mode: 'feature', options: { script: giveUp('needs-info', 'Which page?') }, arrange: labelledIssue },
  repair: {
    mode: 'feature',
    options: { script: fixTheBug },
    arrange({ repo }, said) {
      const fields = { title: said('Add notes'), body: said('Notes.'), head: 'notes', files: { 'NOTES.md': 'Notes\n' } }
      const { number, headSha: sha } = repo.addPull(fields)
      const findings = [{ severity: 'critical', text: said('src/page.js:2 ends a page at limit') }]
      const review = writeReview({ repo: repo.fullName, number, sha }, findings)
      return { inputs: { target: `repair:${repo.fullName}#${number}@${sha}`, review } }
    },
  },
  command: {
    mode: 'feature',
    options: { script: fix },
    arrange({ repo }, said) {
      const issue = repo.addIssue({ title: said('Later pages are short'), createdAt: minutesAgo(60) })
      issue.comment(said('Seen with offset 2.'), { at: minutesAgo(50) })
      return { more: eventFor(issue.comment(`/ai-build ${said('Mind the last page.')}`, WRITER)) }
    },
  },
  review: {
    mode: 'feature',
    options: { script: addsNotes() },
    arrange({ repo }, said) {
      const pull = addOurPull(repo, { said })
      const review = pull.review({ ...WRITER, state: 'CHANGES_REQUESTED', body: said('It needs notes.') })
      pull.thread({ ...PAGE, body: said('Say why.'), review, replies: [{ body: said('I agree.') }] })
      return { more: eventFor(review) }
    },
  },
  line: {
    mode: 'feature',
    options: { script: fixTheBug },
    arrange({ repo }, said) {
      const pull = repo.addPull({
        ...WRITER,
        title: said('Add notes'),
        head: 'notes',
        files: { 'NOTES.md': 'Notes\n' },
      })
      const thread = pull.thread({ ...PAGE, body: said('Pages are short.') })
      return { more: eventFor(thread.reply(`/ai-build ${said('Fix that.')}`, WRITER), { diff_hunk: said('+Notes') }) }
    },
  },
  conflict: {
    mode: 'feature',
    options: { script: resolves },
    arrange({ repo }, said) {
      addOurPull(repo, { said })
      repo.commit('main', { [PAGE.path]: COPYING_PAGE }, { message: said('Copy the list') })
      return { inputs: { target: '--fix-issues' }, more: SCHEDULE }
    },
  },
  check: {
    mode: 'feedback-builder',
    options: { script: addsNotes({ fixed: ['check-1'] }) },
    arrange({ repo, feed }, said) {
      const log = `${said('Error: NOTES.md is missing')}\n`
      addOurPull(repo, { mode: 'feedback-builder', said }).checkRun({ name: said('lint'), conclusion: 'failure', log })
      return { inputs: { 'feedback-sources': feed.url }, more: SCHEDULE }
    },
  },
  superseded: {
    mode: 'feature',
    options: {},
    arrange({ repo }, said) {
      addOurPull(repo, { said })
      repo.commit('main', { [PAGE.path]: MERGED_PAGE })
      return { more: SCHEDULE }
    },
  },
  respond: {
    mode: 'pr-feedback',
    options: { script: reviewOptions({}, {}, mendThreads).script },
    arrange(world, said) {
      const files = {
        [PAGE.path]: SAMPLE_FILES[PAGE.path].replace('page(', 'page ('),
        'src/size.js': '// How long a list is.\nexport const size = (items = []) => items.length\n',
      }
      const pull = addPull(world, { title: said('Add sizes'), body: said('Counts a list.'), files })
      trueThread(pull, { body: said('Pages are short.') })
      falseThread(pull, { body: said('This throws.') })
      const annotations = [{ ...PAGE, message: said('Expected one item') }]
      const log = `${said('Error: the second page is empty')}\n`
      pull.checkRun({ name: said('test'), conclusion: 'failure', title: said('Failed'), annotations, log })
      return { inputs: { 'pull-request': 1, 'allowed-bots': BOT, select: 'confirmed', respond: true, comment: true } }
    },
  },
  // What two racing runs leave if both are killed before they look again.
  raced: {
    mode: 'pr-feedback',
    options: {},
    arrange(world, said) {
      const pull = addPull(world)
      const thread = falseThread(pull, { body: said('This throws.') })
      const mark = replyMarker({ to: String(thread.comments[0].id), kind: 'answered' })
      for (const text of ['One', 'Two']) {
        thread.reply(`${text}\n\n${mark}`, { author: WORKFLOW_BOT })
        pull.comment(`${marker('comment', 'pr-feedback')}\n\n${text}`, { author: WORKFLOW_BOT })
      }
      return { inputs: { 'pull-request': 1, 'allowed-bots': BOT, select: 'confirmed', respond: true, comment: true } }
    },
  },
  // What a run leaves if it is killed just after it opens a pull request.
  unlabelled: {
    mode: 'feedback-builder',
    options: {
      script: feedbackModel({ verdict: () => call('verdict', { verdict: 'NEEDS-INFO', note: 'Which page?' }) }),
    },
    arrange({ repo, feed }) {
      feed.items.push(report(1))
      const body = stampMarker(stamp({ mode: 'feedback-builder', name: 'notes', keys: ['0123456789ab'] }, 'checks'))
      repo.addPull({ author: WORKFLOW_BOT, head: 'feedback/0123456789ab', body, files: { 'NOTES.md': 'Notes\n' } })
      return { inputs: { 'feedback-sources': feed.url } }
    },
  },
  triage: {
    mode: 'gh-triage',
    options: {},
    arrange({ repo }, said) {
      repo.addIssue({ title: said('Old'), body: said('Old.'), labels: [said('bug')], updatedAt: daysAgo(30) })
      repo.addPull({ title: said('New') })
      return {}
    },
  },
}

export type ScenarioName = keyof typeof SCENARIOS

/** Sets a scenario up, and closes it after `play`. Every run in it is a run of the same workflow on the same event. */
export async function inScenario(name: ScenarioName, play, said = (text: string, _stage?: object) => text) {
  const { mode, options, arrange } = SCENARIOS[name]
  const feed = await startFeed([], { token: FEED_TOKEN, pageSize: 1 })
  const usual = { mode, 'feedback-token': FEED_TOKEN, 'setup-command': 'none', 'check-command': CHECK, sandbox: 'off' }
  const world = { ...(await startWorld({ ...options, repo: { files: SAMPLE_FILES }, inputs: usual })), feed }
  const credentials = [world.token, world.model.apiKey, world.cache.token, FEED_TOKEN]
  try {
    const { inputs = {}, more = {} } = arrange(world, (text) => said(text, { credentials }))
    const start = (own = {}, otherwise = {}) => world.start({ ...inputs, ...own }, { ...more, ...otherwise })
    const result = await play({ ...world, name, mode, inputs, credentials, start, run: (own) => start(own).finished })
    if (world.violations().length > 0) throw new Error(`Refused requests: ${world.violations().join('\n')}`)
    return result
  } finally {
    await Promise.all([world.close(), feed.close()])
  }
}
