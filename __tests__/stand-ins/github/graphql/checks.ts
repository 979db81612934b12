import { Violation } from '../errors.js'
import { latestRuns, outcomeOf, rollupState } from '../state/checks.js'
import { actor, needs, nodeId, paged, plain, takes } from './fields.js'

const PERMISSIONS = { CheckRun: 'checks:read', StatusContext: 'statuses:read' }

/** Null until something reports. A workflow run that awaits approval has a suite but no check runs. */
export function rollup({ repo, sha }, { token }) {
  if (!Object.values(PERMISSIONS).some((need) => token.can(repo, need))) throw token.refusal
  const contexts = repo.checks.contextsOf(sha)
  return contexts.length > 0 ? { contexts } : null
}

export const commitChecks = {
  statusCheckRollup: (commit, _, context) => rollup(commit, context),
  checkSuites: needs(
    'checks:read',
    paged('', ({ repo, sha }) => repo.checks.suitesOf(sha)),
  ),
}

const isRequired = takes('pullRequestNumber pullRequestId', (check, { pullRequestNumber, pullRequestId }) => {
  if (!pullRequestNumber && !pullRequestId)
    throw new Violation(200, 'A pull request ID or pull request number is required.')
  return check.required
})

const annotationNode = ({ path, line, message, title = null, level = 'failure' }) => ({
  path,
  message,
  title,
  rawDetails: null,
  annotationLevel: level.toUpperCase(),
  location: { start: { line, column: null }, end: { line, column: null } },
})

function workflowRun(suite, _, { token }) {
  const { repo, workflow: name, runId, event, createdAt } = suite
  if (!name) return null
  token.require(repo, 'actions:read')
  return {
    databaseId: runId,
    event,
    createdAt,
    url: `${repo.url}/actions/runs/${runId}`,
    workflow: { name },
    checkSuite: suite,
  }
}

export const checkTypes = {
  StatusCheckRollup: {
    state: ({ contexts }) => rollupState(contexts),
    contexts: paged(
      '',
      ({ contexts }) => contexts,
      (check, { token }) => (token.can(check.repo, PERMISSIONS[check.type]) ? check : token.refusal),
    ),
  },
  CheckRun: {
    ...nodeId,
    ...plain('name status conclusion title summary text startedAt completedAt url'),
    isRequired,
    databaseId: (run) => run.id,
    detailsUrl: (run) => run.detailsUrl ?? run.url,
    permalink: (run) => run.url,
    checkSuite: (run) => run.suite,
    annotations: paged('', (run) => run.annotations, annotationNode),
  },
  StatusContext: {
    ...nodeId,
    ...plain('context state description targetUrl createdAt'),
    isRequired,
    creator: (status) => actor(status.creator),
  },
  CheckSuite: {
    ...nodeId,
    ...plain('createdAt'),
    workflowRun,
    databaseId: (suite) => suite.id,
    url: ({ repo, sha, id }) => `${repo.url}/commit/${sha}/checks?check_suite_id=${id}`,
    status: (suite) => outcomeOf(suite).status,
    conclusion: (suite) => outcomeOf(suite).conclusion,
    app: ({ app }) => ({ slug: app, name: app === 'github-actions' ? 'GitHub Actions' : app }),
    checkRuns: paged('', latestRuns),
  },
}
