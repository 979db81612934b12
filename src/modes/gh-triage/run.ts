import type { RunReport } from '../../core/run-report.js'
import type { Context, Mode } from '../mode.js'
import { expandRepos } from '../repo-list.js'
import { type Settings, triageInputs } from './inputs.js'
import { gather } from './read/gather.js'
import { digestOf } from './report/digest.js'
import { requireSoundDigest } from './report/self-check.js'
import { message, summary } from './report/wording.js'

const EMPTY_RESULT = digestOf([], 1)

export const ghTriage: Mode<Settings> = {
  inputs: triageInputs,
  needsModel: () => false,
  permissions: ({ ignoreBotActivity }) => ({
    ...(ignoreBotActivity && { contents: 'read' }),
    'pull-requests': 'read',
    issues: 'read',
  }),
  emptyResult: EMPTY_RESULT,
  run,
}

async function run(settings: Settings, context: Context): Promise<RunReport> {
  const listed = await expandRepos(settings.repos, context)
  const repos = listed.repos.map(({ repo }) => repo)
  const { repoItems, ...read } = await context.log.group('Read open items', () => gather(repos, settings, context))
  const errors = [...listed.errors, ...read.errors]
  if (repoItems.length === 0) {
    // The counts stay unset, as a zero would look like an empty backlog.
    const status = context.signal.aborted ? 'partial' : 'failed'
    return { status, code: 'ERROR', result: EMPTY_RESULT, errors, summary: '## gh-triage\n\nNo repo could be read.' }
  }

  const digest = digestOf(repoItems, settings.staleDays)
  requireSoundDigest(digest, repoItems, settings.staleDays)

  const view = { repoItems, digest, settings, errors }
  return {
    status: errors.length > 0 ? 'partial' : 'ok',
    code: 'TRIAGE_OK',
    result: digest,
    errors,
    summary: summary(view),
    notify: digest.stale.length > 0,
    message: message(view),
    outputs: { 'total-open': digest.total_open, 'stale-count': digest.stale.length },
  }
}
