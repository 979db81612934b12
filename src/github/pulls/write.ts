import { type Repo, repoParts } from '../../core/repo.js'
import { restLoginOf } from '../client/actors.js'
import type { GitHub } from '../client/client.js'
import { hasStatus } from '../client/errors.js'

export interface PullLink {
  repo: Repo
  number: number
  url: string
  branch: string
}

interface PullHead extends PullLink {
  open: boolean
  /** An App's login ends in `[bot]`. */
  author: string
  sha: string
  /** Where the branch lives. Undefined when that fork was deleted. */
  headRepo: Repo | undefined
  baseSha: string
}

interface NewPull {
  repo: Repo
  headRepo: Repo
  branch: string
  base: string
  title: string
  body: string
  draft: boolean
}

interface RestPull {
  number: number
  html_url: string
  state: string
  user: { login: string; html_url: string } | null
  head: { ref: string; sha: string; repo: { full_name: string } | null }
  base: { sha: string }
}

export async function readPullHead(github: GitHub, repo: Repo, number: number): Promise<PullHead> {
  const params = { ...repoParts(repo), pull_number: number }
  const pull = await github.rest<RestPull>('GET /repos/{owner}/{repo}/pulls/{pull_number}', params)
  const { head, base, state } = pull
  return {
    ...toLink(repo, pull),
    open: state === 'open',
    author: pull.user ? restLoginOf(pull.user) : 'ghost',
    sha: head.sha,
    headRepo: head.repo?.full_name,
    baseSha: base.sha,
  }
}

/** Opens the pull request. If a racing run got there first, that one comes back with `raced` set. */
export async function openPull(github: GitHub, pull: NewPull): Promise<PullLink & { raced: boolean }> {
  const { repo, base, title, body, draft } = pull
  const head = `${repoParts(pull.headRepo).owner}:${pull.branch}`
  const look = async (): Promise<RestPull | undefined> =>
    (await github.rest<RestPull[]>('GET /repos/{owner}/{repo}/pulls', { ...repoParts(repo), head, state: 'open' }))[0]
  const create = (): Promise<RestPull> =>
    github.rest('POST /repos/{owner}/{repo}/pulls', { ...repoParts(repo), head, base, title, body, draft })
  try {
    return { ...toLink(repo, await github.writeOnce(create, look)), raced: false }
  } catch (error) {
    const existing = hasStatus(error, 422) && /already exists/i.test(error.said) ? await look() : undefined
    if (!existing) throw error
    return { ...toLink(repo, existing), raced: true }
  }
}

export function refusedAsEmpty(error: unknown): boolean {
  return hasStatus(error, 422) && /no commits between/i.test(error.said)
}

export function refusedAsDraft(error: unknown): boolean {
  return hasStatus(error, 422) && /draft/i.test(error.said)
}

/** Creates the label unless it exists. */
export async function ensureLabel(github: GitHub, repo: Repo, name: string, color: string): Promise<void> {
  await github.repeatable('POST /repos/{owner}/{repo}/labels', { ...repoParts(repo), name, color }).catch((error) => {
    if (!hasStatus(error, 422)) throw error
  })
}

export async function addLabels(github: GitHub, pull: PullLink, labels: string[]): Promise<void> {
  const params = { ...repoParts(pull.repo), issue_number: pull.number, labels }
  await github.repeatable('POST /repos/{owner}/{repo}/issues/{issue_number}/labels', params)
}

/** `names` are logins, or `org/team`. */
export async function requestReviewers(github: GitHub, pull: PullLink, names: string[]): Promise<void> {
  await github.repeatable('POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers', {
    ...repoParts(pull.repo),
    pull_number: pull.number,
    reviewers: names.filter((name) => !name.includes('/')),
    team_reviewers: names.flatMap((name) => name.split('/').slice(1)),
  })
}

function toLink(repo: Repo, pull: RestPull): PullLink {
  return { repo, number: pull.number, url: pull.html_url, branch: pull.head.ref }
}
