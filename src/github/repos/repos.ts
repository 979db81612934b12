import { remember } from '../../core/collections.js'
import { Problem } from '../../core/errors.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { gitCredentials } from '../../core/secrets/git-auth.js'
import { isApp } from '../client/actors.js'
import type { GitHub } from '../client/client.js'
import { absentIfNotFound, explainGraphql, hasStatus } from '../client/errors.js'
import { RATE_LIMITED } from '../client/transport.js'
import { branchTip } from '../git/branches.js'

export interface RepoInfo {
  /** Spelled as GitHub spells it, after any rename. */
  name: Repo
  url: string
  isPrivate: boolean
  isArchived: boolean
  /** Undefined for a repo with no commits. */
  defaultBranch: { name: string; sha: string } | undefined
  /** Whether the token's user may push. Undefined for an App or workflow token, where GitHub does not say. */
  userCanPush: boolean | undefined
  /** Who the token is. An App's login ends in `[bot]`. */
  viewer: string
}

export interface RepoNode {
  nameWithOwner: string
  url: string
  isPrivate: boolean
  isArchived: boolean
  viewerPermission: string | null
  defaultBranchRef: { name: string; target: { oid: string } } | null
}

export const REPO_FIELDS =
  'nameWithOwner url isPrivate isArchived viewerPermission defaultBranchRef { name target { oid } }'

export function toRepoInfo(node: RepoNode, viewer: string): RepoInfo {
  const { nameWithOwner, url, isPrivate, isArchived, viewerPermission, defaultBranchRef: ref } = node
  return {
    name: nameWithOwner,
    url,
    isPrivate,
    isArchived,
    defaultBranch: ref ? { name: ref.name, sha: ref.target.oid } : undefined,
    userCanPush: isApp(viewer) ? undefined : ['WRITE', 'MAINTAIN', 'ADMIN'].includes(viewerPermission ?? ''),
    viewer,
  }
}

export async function readRepo(github: GitHub, repo: Repo): Promise<RepoInfo> {
  const data = await github.graphql<{ viewer: { login: string }; repository: RepoNode }>(
    `query Repo($owner: String!, $repo: String!) {
      viewer { login }
      repository(owner: $owner, name: $repo) { ${REPO_FIELDS} }
    }`,
    repoParts(repo),
  )
  return toRepoInfo(data.repository, data.viewer.login)
}

/** The tip of the named branch, or of the default one. */
export async function readBase(github: GitHub, repo: RepoInfo, name?: string): Promise<{ name: string; sha: string }> {
  if (!repo.defaultBranch) throw new Problem(`${repo.name} has no commits yet.`)
  if (!name || name === repo.defaultBranch.name) return repo.defaultBranch
  const sha = await branchTip(github, repo.name, name)
  if (!sha) throw new Problem(`${repo.name} has no branch "${name}". Correct base-branch, or leave it out.`)
  return { name, sha }
}

/** Always false for an App, as GitHub reports no role for one. */
export async function hasWriteAccess(github: GitHub, repo: Repo, username: string): Promise<boolean> {
  if (isApp(username)) return false
  const access = await github
    .rest('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {
      ...repoParts(repo),
      username,
    })
    .catch(absentIfNotFound)
  return access?.permission === 'write' || access?.permission === 'admin'
}

/**
 * `hasWriteAccess`, asked once for each person and repo. GitHub answers 403 if the token is itself an outsider to the
 * repo, and then nobody counts as a writer.
 */
export function writerCheck(github: GitHub): (repo: Repo, login: string) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>()
  const ask = (repo: Repo, login: string): Promise<boolean> =>
    hasWriteAccess(github, repo, login).catch((error) => {
      if (hasStatus(error, 403)) return false
      throw error
    })
  return (repo, login) => remember(answers, `${repo} ${login}`.toLowerCase(), () => ask(repo, login))
}

/** Who may open pull requests. Enterprise Server versions without these settings let anyone. */
export async function pullRequestPolicy(github: GitHub, repo: Repo): Promise<'anyone' | 'collaborators' | 'nobody'> {
  type Settings = { hasPullRequestsEnabled: boolean; pullRequestCreationPolicy: string | null }
  const { data, errors } = await github.partialGraphql<{ repository: Settings }>(
    `query PullRequestPolicy($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { hasPullRequestsEnabled pullRequestCreationPolicy }
    }`,
    repoParts(repo),
  )
  const error = errors.find(({ extensions }) => extensions?.code !== 'undefinedField')
  if (error) throw explainGraphql(error)
  if (data?.repository.hasPullRequestsEnabled === false) return 'nobody'
  return data?.repository.pullRequestCreationPolicy === 'COLLABORATORS_ONLY' ? 'collaborators' : 'anyone'
}

/**
 * Whether GitHub is sure to refuse a push. The API cannot tell an App token its own permissions,
 * but git's handshake for a push does, and it writes nothing.
 */
export async function refusesPush(github: GitHub, repo: Repo): Promise<boolean> {
  const { fetch, serverUrl, token, signal } = github.options
  const response = await fetch(`${serverUrl}/${repo}.git/info/refs?service=git-receive-pack`, {
    headers: { authorization: `Basic ${gitCredentials(token)}` },
    signal,
  }).catch(() => undefined)
  if (response?.status === 403) return !RATE_LIMITED.test(await response.text().catch(() => ''))
  await response?.body?.cancel()
  return false
}

/** The fork of `repo` that the token's user owns. */
export async function findFork(github: GitHub, repo: Repo): Promise<Repo | undefined> {
  const data = await github.graphql<{ repository: { forks: { nodes: { nameWithOwner: string }[] } } }>(
    `query OwnFork($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { forks(first: 1, affiliations: [OWNER]) { nodes { nameWithOwner } } }
    }`,
    repoParts(repo),
  )
  return data.repository.forks.nodes[0]?.nameWithOwner
}

/** Where our branches live: the repo itself, or our fork if the token's user may not push. There may be no fork yet. */
export async function findHeadRepo(github: GitHub, repo: RepoInfo): Promise<Repo | undefined> {
  return repo.userCanPush === false ? findFork(github, repo.name) : repo.name
}

/** Asking twice gives the same fork. Its git data may not be there yet when this returns. */
export async function createFork(github: GitHub, repo: Repo): Promise<Repo> {
  const params = { ...repoParts(repo), default_branch_only: true }
  return (await github.repeatable('POST /repos/{owner}/{repo}/forks', params)).full_name
}
