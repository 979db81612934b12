import { uniqueBy } from '../../core/collections.js'
import { type ItemRef, type Repo, repoParts } from '../../core/repo.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { explainGraphql, hasStatus } from '../client/errors.js'

/** A check run, a commit status, or a workflow that has not started. */
export interface Check {
  name: string
  state: 'passed' | 'skipped' | 'failed' | 'pending' | 'unapproved' | 'cancelled'
  required: boolean
  /** It failed in a way that no change to the code mends, such as a missing sign-off. */
  needsPerson?: boolean
  url: string | undefined
  /** What the check says of itself. */
  description: string
  /** For a job of GitHub Actions. Without `actions: read` the workflow's name may be unknown. */
  job?: { id: string; runId: string; workflow: string | undefined }
}

type SuiteNode = { workflowRun: { event: string; workflow: { name: string } } | null }

interface ContextNode {
  name: string
  isRequired: boolean
  url: string | null
  description: string | null
  state?: string
  conclusion?: string | null
  databaseId?: number
  summary?: string | null
  checkSuite?: SuiteNode | null
}

interface CommitNode {
  oid: string
  statusCheckRollup: { contexts: Page<ContextNode> } | null
  checkSuites: {
    nodes: (SuiteNode & {
      conclusion: string | null
      url: string
      app: { slug: string } | null
      checkRuns: { totalCount: number } | null
    })[]
  } | null
}

const STATES: Record<string, Check['state']> = {
  SUCCESS: 'passed',
  NEUTRAL: 'passed',
  SKIPPED: 'skipped',
  FAILURE: 'failed',
  ERROR: 'failed',
  TIMED_OUT: 'failed',
  STARTUP_FAILURE: 'failed',
  ACTION_REQUIRED: 'unapproved',
  CANCELLED: 'cancelled',
  STALE: 'cancelled',
}

/** A workflow that a review triggered is a response to that review, and not a check of the commit. */
const REVIEW_EVENTS = ['pull_request_review', 'pull_request_review_comment']
/**
 * Errors on these fields are ignored. A token is refused them if it lacks `actions: read`, or if the App is private.
 */
const OPTIONAL_FIELDS = ['workflowRun', 'app']

const WORKFLOW = 'workflowRun { event workflow { name } }'
const QUERY = `query Checks($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { commits(last: 1) { nodes { commit {
    oid
    checkSuites(last: 100) { nodes { conclusion url app { slug } checkRuns(first: 1) { totalCount } ${WORKFLOW} } }
    statusCheckRollup { contexts(first: 100, after: $after) {
      nodes {
        ... on CheckRun {
          databaseId name conclusion url: detailsUrl description: title summary
          isRequired(pullRequestNumber: $number) checkSuite { ${WORKFLOW} }
        }
        ... on StatusContext { name: context state url: targetUrl description isRequired(pullRequestNumber: $number) }
      }
      ${PAGE_INFO}
    } }
  } } } } }
}`

/** The checks on a pull request's last commit, with that commit's SHA. */
export async function readChecks(github: GitHub, pull: ItemRef): Promise<{ sha?: string; checks: Check[] }> {
  type Data = { repository: { pullRequest: { commits: { nodes: { commit: CommitNode }[] } } } }
  const nodes: ContextNode[] = []
  let commit: CommitNode | undefined
  do {
    const after = commit?.statusCheckRollup?.contexts.pageInfo.endCursor
    const variables = { ...repoParts(pull.repo), number: pull.number, after }
    const { data, errors } = await github.partialGraphql<Data>(QUERY, variables)
    const error = errors.findLast(({ path }) => !OPTIONAL_FIELDS.some((field) => path?.includes(field)))
    if (error) throw explainGraphql(error)
    commit = data?.repository.pullRequest.commits.nodes[0]?.commit
    nodes.push(...(commit?.statusCheckRollup?.contexts.nodes ?? []))
  } while (commit?.statusCheckRollup?.contexts.pageInfo.hasNextPage)
  const waiting = neverStarted(commit)
  const current = latestRuns(nodes).filter((node) => !isReplaced(node, nodes, waiting))
  return { sha: commit?.oid, checks: [...current.map(toCheck), ...waiting] }
}

/** A workflow that ran twice on a commit leaves both runs in the list. */
function latestRuns(nodes: ContextNode[]): ContextNode[] {
  const newestFirst = nodes.toSorted((a, b) => (b.databaseId ?? 0) - (a.databaseId ?? 0))
  const latest = uniqueBy(newestFirst, (node) => {
    const run = node.checkSuite?.workflowRun
    return run ? [run.workflow.name, run.event, node.name].join('\0') : node
  })
  return nodes.filter((node) => latest.includes(node))
}

/**
 * Whether a job was cancelled because a later run of its workflow took over. `latestRuns` misses it if the later run
 * has no job of that name, as with a matrix job that was cancelled before it was expanded.
 */
function isReplaced(node: ContextNode, nodes: ContextNode[], waiting: Check[]): boolean {
  const run = node.checkSuite?.workflowRun
  if (!run || STATES[node.conclusion ?? ''] !== 'cancelled') return false
  const isLater = (other: ContextNode): boolean =>
    other.checkSuite?.workflowRun?.workflow.name === run.workflow.name &&
    other.checkSuite.workflowRun.event === run.event &&
    Number(jobOf(other)?.runId) > Number(jobOf(node)?.runId)
  return nodes.some(isLater) || waiting.some(({ name, state }) => name === run.workflow.name && state === 'pending')
}

function jobOf({ url, checkSuite }: ContextNode): Check['job'] {
  const [, runId, id] = /\/actions\/runs\/(\d+)\/job\/(\d+)/.exec(url ?? '') ?? []
  return id && runId ? { id, runId, workflow: checkSuite?.workflowRun?.workflow.name } : undefined
}

function toCheck(node: ContextNode): Check {
  const job = jobOf(node)
  const state = STATES[node.state ?? node.conclusion ?? ''] ?? 'pending'
  // A required check that was cancelled or awaits approval blocks the merge. From any App but Actions, ACTION_REQUIRED
  // means that a person must do something, such as sign a CLA.
  const needsPerson = state === 'unapproved' ? node.isRequired || !job : state === 'cancelled' && node.isRequired
  const said = [node.description !== node.name && node.description, node.summary].filter(Boolean).join('\n')
  return {
    name: node.name,
    state: needsPerson ? 'failed' : state,
    required: node.isRequired,
    needsPerson,
    url: node.url ?? undefined,
    description: said || (needsPerson ? `It ended as ${node.conclusion?.toLowerCase()}` : ''),
    job,
  }
}

/** A workflow that is queued or awaits approval, or whose file is invalid, has a suite but no check run. */
function neverStarted(commit: CommitNode | undefined): Check[] {
  return (commit?.checkSuites?.nodes ?? []).flatMap((suite): Check[] => {
    if (suite.checkRuns?.totalCount || REVIEW_EVENTS.includes(suite.workflowRun?.event ?? '')) return []
    // Other Apps get a suite for every push, which stays queued for good if they have nothing to run.
    const queued = !suite.conclusion && suite.app?.slug === 'github-actions'
    if (!queued && suite.conclusion !== 'ACTION_REQUIRED' && suite.conclusion !== 'STARTUP_FAILURE') return []
    const name = suite.workflowRun?.workflow.name ?? 'A workflow'
    const state = STATES[suite.conclusion ?? ''] ?? 'pending'
    return [{ name, state, required: false, url: suite.url, description: 'The workflow did not start.' }]
  })
}

/** The names of the jobs that are running in a workflow run, each with its runner's name. */
export async function runningJobs(
  github: GitHub,
  repo: Repo,
  runId: string,
): Promise<{ name: string; runner: string | null }[]> {
  const route = 'GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs'
  const { jobs } = await github.rest(route, { ...repoParts(repo), run_id: Number(runId), per_page: 100 })
  return jobs
    .filter(({ status }) => status === 'in_progress')
    .map((job) => ({ name: job.name, runner: job.runner_name }))
}

/** A job's log as a stream, since Octokit would hold all of it. Undefined when GitHub no longer has it. */
export async function streamJobLog(github: GitHub, repo: Repo, id: string): Promise<AsyncIterable<string> | undefined> {
  try {
    const { body } = await github.download(`/repos/${repo}/actions/jobs/${id}/logs`)
    return body?.pipeThrough(new TextDecoderStream())
  } catch (error) {
    if (hasStatus(error, 404, 410)) return undefined
    throw error
  }
}
