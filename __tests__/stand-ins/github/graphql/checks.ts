import { Violation } from '../errors.js'
import { conclusionOf, latestRuns } from '../state/checks.js'
import { needs, paged, plain, takes } from './fields.js'

const PERMISSIONS = { CheckRun: 'checks:read', StatusContext: 'statuses:read' }

/** Null until something reports. A workflow run that awaits approval has a suite but no check runs. */
function statusCheckRollup({ repo, sha }, _, { token }) {
  if (!Object.values(PERMISSIONS).some((need) => token.can(repo, need))) throw token.refusal
  const contexts = repo.checks.contextsOf(sha)
  return contexts.length > 0 ? { contexts } : null
}

export const commitChecks = {
  statusCheckRollup,
  checkSuites: needs(
    'checks:read',
    paged('', ({ repo, sha }) => repo.checks.suitesOf(sha)),
  ),
}

const isRequired = takes('pullRequestNumber', (check, { pullRequestNumber }) => {
  if (!pullRequestNumber) throw new Violation(200, 'A pull request ID or pull request number is required.')
  return check.required
})

function workflowRun({ repo, workflow: name, event }, _, { token }) {
  if (!name) return null
  token.require(repo, 'actions:read')
  return { event, workflow: { name } }
}

export const checkTypes = {
  StatusCheckRollup: {
    contexts: paged(
      '',
      ({ contexts }) => contexts,
      (check, { token }) => (token.can(check.repo, PERMISSIONS[check.type]) ? check : token.refusal),
    ),
  },
  CheckRun: {
    ...plain('name conclusion title summary'),
    isRequired,
    databaseId: (run) => run.id,
    detailsUrl: (run) => run.detailsUrl ?? run.url,
    checkSuite: (run) => run.suite,
  },
  StatusContext: { ...plain('context state description targetUrl'), isRequired },
  CheckSuite: {
    workflowRun,
    url: ({ repo, sha, id }) => `${repo.url}/commit/${sha}/checks?check_suite_id=${id}`,
    conclusion: conclusionOf,
    app: ({ app, privateApp }, _, { token }) => (privateApp ? token.refusal : { slug: app }),
    checkRuns: paged('', latestRuns),
  },
}
