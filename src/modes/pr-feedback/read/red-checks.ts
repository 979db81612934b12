import pLimit from 'p-limit'
import { clip } from '../../../core/text/text.js'
import { type Check, runningJobs, streamJobLog } from '../../../github/pulls/checks.js'
import { logExcerpt, ONLY_OUR_GATE } from '../../../github/pulls/log-excerpt.js'
import type { PullDetails } from '../../../github/pulls/read.js'
import type { Context } from '../../mode.js'

const LOGS_AT_ONCE = 4
const EXCERPT_LINES = 50
const EXCERPT_LINE_CHARS = 300
/** What the examples call our job. A reusable workflow puts its caller's name first. */
const OUR_JOB = /(?:^| \/ )pr[- ]feedback$/i

export interface CheckResult extends Check {
  /** For a failed check, cleaned: the lines around the error, or else what the check says of itself. */
  excerpt: string
}

/** Leaves out the job that we run in, its other runs, and the jobs of other workflows that bear our name. */
export async function withoutOwnJobs(checks: Check[], context: Context): Promise<Check[]> {
  const queuedBehindUs = ({ name, job, state }: Check): boolean =>
    !job && state === 'pending' && name === context.runner.env.GITHUB_WORKFLOW
  const others = await withoutThisJob(checks, context)
  return others.filter((check) => !OUR_JOB.test(check.name) && !queuedBehindUs(check))
}

async function withoutThisJob(checks: Check[], { runner, github }: Context): Promise<Check[]> {
  const inOurWorkflow = checks.filter(
    ({ job }) => job && (job.runId === runner.runId || job.workflow === (runner.env.GITHUB_WORKFLOW ?? '')),
  )
  if (inOurWorkflow.length === 0) return checks
  const ownName = async (): Promise<string | undefined> => {
    if (inOurWorkflow.some(({ name }) => name === runner.job)) return runner.job
    // A job with a `name` or a matrix is not listed under its id.
    const running = inOurWorkflow.filter(({ job, state }) => job?.runId === runner.runId && state === 'pending')
    if (running.length === 1) return running[0]?.name
    const jobs = await runningJobs(github, runner.repo, runner.runId).catch(() => [])
    return jobs.find((job) => jobs.length === 1 || job.runner === runner.env.RUNNER_NAME)?.name
  }
  const name = await ownName()
  return checks.filter((check) => check.name !== name || !inOurWorkflow.includes(check))
}

/** A log that cannot be read goes to `onError`, and its check keeps its row. A log may show the job to be ours. */
export async function withExcerpts(
  checks: Check[],
  pull: PullDetails,
  { github, secrets }: Context,
  onError: (error: unknown) => void,
): Promise<CheckResult[]> {
  const readLog = async ({ job }: Check): Promise<string | typeof ONLY_OUR_GATE | undefined> => {
    const log = job && (await streamJobLog(github, pull.repo, job.id))
    return log && logExcerpt(log)
  }
  const results = await pLimit(LOGS_AT_ONCE).map(checks, async (check) => {
    const name = secrets.clean(check.name)
    if (check.state !== 'failed') return { ...check, name, excerpt: '' }
    const log = check.needsPerson ? undefined : await readLog(check).catch(onError)
    if (log === ONLY_OUR_GATE) return []
    // A log is not Markdown, so nothing in it is hidden but its colours.
    const text = log ? secrets.cleanPlain(log) : secrets.clean(check.description)
    const lines = text.split('\n').slice(0, EXCERPT_LINES)
    return { ...check, name, excerpt: lines.map((line) => clip(line, EXCERPT_LINE_CHARS)).join('\n') }
  })
  return results.flat()
}
