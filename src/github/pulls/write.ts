import type { ItemRef } from '../../core/repo.js'
import { type Repo, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { hasStatus } from '../client/errors.js'
import type { PullLink } from './pull.js'

interface NewPull {
  repo: Repo
  headRepo: Repo
  branch: string
  base: string
  title: string
  body: string
  draft: boolean
}

/** Opens the pull request. If a racing run got there first, that one comes back with `raced` set. */
export async function openPull(github: GitHub, pull: NewPull): Promise<PullLink & { raced: boolean }> {
  const { repo, base, title, body, draft } = pull
  const head = `${repoParts(pull.headRepo).owner}:${pull.branch}`
  const toLink = (found: { number: number; html_url: string }): PullLink => ({
    number: found.number,
    url: found.html_url,
    state: 'open',
  })
  const look = async (): Promise<PullLink | undefined> =>
    (await github.rest('GET /repos/{owner}/{repo}/pulls', { ...repoParts(repo), head, state: 'open' })).map(toLink)[0]
  const create = async (): Promise<PullLink> =>
    toLink(
      await github.rest('POST /repos/{owner}/{repo}/pulls', { ...repoParts(repo), head, base, title, body, draft }),
    )
  try {
    return { ...(await github.writeOnce(create, look)), raced: false }
  } catch (error) {
    const existing = hasStatus(error, 422) && /already exists/i.test(error.said) ? await look() : undefined
    if (!existing) throw error
    return { ...existing, raced: true }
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

export async function addLabels(github: GitHub, pull: ItemRef, labels: string[]): Promise<void> {
  const params = { ...repoParts(pull.repo), issue_number: pull.number, labels }
  await github.repeatable('POST /repos/{owner}/{repo}/issues/{issue_number}/labels', params)
}

/** `names` are logins, or `org/team`. */
export async function requestReviewers(github: GitHub, pull: ItemRef, names: string[]): Promise<void> {
  await github.repeatable('POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers', {
    ...repoParts(pull.repo),
    pull_number: pull.number,
    reviewers: names.filter((name) => !name.includes('/')),
    team_reviewers: names.flatMap((name) => name.split('/').slice(1)),
  })
}

export async function editPull(github: GitHub, pull: ItemRef, text: { title?: string; body: string }): Promise<void> {
  const params = { ...repoParts(pull.repo), pull_number: pull.number, ...text }
  await github.repeatable('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', params)
}
