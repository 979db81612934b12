import { Problem } from '../../core/errors.js'
import { clip, oneLine } from '../../core/text/text.js'

export class GitHubError extends Problem {
  constructor(
    message: string,
    /** The HTTP status, or the one that a GraphQL error stands for. 500 includes a dropped connection. */
    readonly status: number,
    /** GitHub's own words, without our advice. */
    readonly said = '',
    /** Whether a line in the job's `permissions` would mend it. */
    readonly lacksPermission = false,
  ) {
    super(message)
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is GitHubError {
  return error instanceof GitHubError && statuses.includes(error.status)
}

export function isServerError(error: unknown): boolean {
  return error instanceof GitHubError && error.status >= 500
}

export function lacksPermission(error: unknown): boolean {
  if (error instanceof GitHubError) return error.lacksPermission
  return error instanceof Error && lacksPermission(error.cause)
}

/** Whether GitHub rejects the token itself, which fails the run whatever else worked. */
export function isBadToken(error: unknown): boolean {
  return hasStatus(error, 401)
}

/** Whether a query may have failed for asking too much. GitHub gives up after ten seconds, with a 502 or a 504. */
export function mayBeTooHeavy(error: unknown): boolean {
  return error instanceof GitHubError && (error.status >= 500 || /resource limits|timeout/i.test(error.said))
}

/** For `.catch`: turns a 404 into undefined. */
export function absentIfNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined
  throw error
}

export interface GraphqlError {
  type?: string
  message: string
  path?: (string | number)[]
  extensions?: { code?: string }
}

/** Which permission a REST path or GraphQL field needs. The first match wins. */
const PERMISSIONS: [RegExp, string[]][] = [
  [/\/actions\/|workflowRun/, ['actions']],
  [/check-runs|checkSuite/, ['checks']],
  [/statusCheckRollup/, ['checks', 'statuses']],
  [/\/git\/|\/contents|\/compare|\/commits|\/forks|\b(?:refs?|defaultBranchRef|object|commits?)\b/, ['contents']],
  [/resolveReviewThread/, ['contents', 'pull-requests']],
  [/\/pulls|(?<!issueOr)pullRequest|ReviewThread/i, ['pull-requests']],
  [/issue|label/i, ['issues']],
]

/** Turns a refusal into an error that names its cause and its fix. `where` is a REST path or a GraphQL field's path. */
export function explain(status: number, words: string, where: string, write: boolean): GitHubError {
  const said = clip(oneLine(words.replace(/ - https:\/\/docs\.github\.com\S*$/, '')), 300).replace(/\.$/, '')
  const advice = adviceFor(status, said, where, write)
  const permission = advice ? undefined : missingPermission(status, said, where, write)
  const message = `GitHub answered ${status} for ${where}: ${said}. ${advice ?? permission ?? ''}`
  return new GitHubError(message.trim(), status, said, permission !== undefined)
}

export function explainGraphql(error: GraphqlError, write = false): GitHubError {
  const statuses: Record<string, number> = { NOT_FOUND: 404, FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403 }
  const where = error.path?.filter((step) => typeof step === 'string').join('.') || 'a query'
  return explain(statuses[error.type ?? ''] ?? 422, error.message, where, write)
}

function adviceFor(status: number, said: string, where: string, write: boolean): string | undefined {
  if (status === 401) {
    return 'The github-token is wrong or has expired. An App token lasts one hour, so create it just before this step.'
  }
  if (/not permitted to create or approve/i.test(said)) {
    return 'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General, or pass an App token as github-token.'
  }
  // The commit has been stored by now, so it is not "contents: write" that is missing.
  if (write && where.includes('/git/refs') && (status === 404 || /not accessible/i.test(said))) {
    return 'GitHub refuses a branch with workflow files that no other branch has. If they changed during the build, the next run will succeed. To merge in a base that changed them, an App may need the "workflows" permission, or merge it by hand. If a fork has fallen behind, sync it, or give the token the "workflow" scope beside "repo".'
  }
  if (status === 404) {
    return 'If the name is right, the token cannot see it: the workflow token sees only its own repo and public ones, so pass an App token or a personal access token as github-token.'
  }
  return status >= 500 ? 'GitHub may be having trouble; the next run will try again.' : undefined
}

function missingPermission(status: number, said: string, where: string, write: boolean): string | undefined {
  const scopes = PERMISSIONS.find(([pattern]) => pattern.test(where.replace(/\/repos\/[^/]+\/[^/]+/, '')))?.[1]
  if (status !== 403 || !scopes || !/not accessible|scope|permission/i.test(said)) return undefined
  const lines = scopes.map((scope) => `"${scope}: ${write ? 'write' : 'read'}"`)
  // A pull request's comments are reached through the paths of issues.
  const onPull = write && /\/issues\/.*comments/.test(where) ? ' (on a pull request, "pull-requests: write")' : ''
  return `Add ${lines.join(' and ')}${onPull} to the job's permissions, or grant the same to the token.`
}

/** Throws for any error but that an issue or pull request does not exist. A missing repo throws too. */
export function throwUnlessItemMissing(errors: GraphqlError[]): void {
  const error = errors.find(({ type, path }) => type !== 'NOT_FOUND' || path?.length !== 2)
  if (error) throw explainGraphql(error)
}
