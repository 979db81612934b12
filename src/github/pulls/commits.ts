import type { ItemRef } from '../../core/repo.js'
import { type Stamp, stampOfCommit } from '../../record/stamp.js'
import type { GitHub } from '../client/client.js'
import { pullConnection } from './read.js'

export interface PullCommit {
  sha: string
  message: string
  committedAt: string
  parents: string[]
  /** Undefined unless the action made it. */
  stamp: Stamp | undefined
  byPerson: boolean
}

type Signature = { email: string | null } | null

export interface PullCommitNode {
  commit: {
    oid: string
    message: string
    committedDate: string
    parents: { nodes: { oid: string }[] }
    author: Signature
    committer: Signature
  }
}

export const PULL_COMMIT_FIELDS =
  'commit { oid message committedDate parents(first: 2) { nodes { oid } } author { email } committer { email } }'

/** Oldest first. */
export async function readPullCommits(github: GitHub, pull: ItemRef): Promise<PullCommit[]> {
  return (await pullConnection<PullCommitNode>(github, pull, 'commits', PULL_COMMIT_FIELDS)).map(toPullCommit)
}

export function toPullCommit({ commit }: PullCommitNode): PullCommit {
  const { oid: sha, message, committedDate: committedAt } = commit
  const stamp = stampOfCommit(message)
  const [author, committer] = [commit.author?.email ?? '', commit.committer?.email ?? '']
  // Amending or rebasing keeps a commit's message and author, so only a different committer shows that a person did.
  // GitHub itself commits as `noreply@…`.
  const isAsAuthored = committer === author || committer.startsWith('noreply@')
  const byPerson = !isAsAuthored || !(stamp || author.includes('[bot]@'))
  return { sha, message, committedAt, parents: commit.parents.nodes.map(({ oid }) => oid), stamp, byPerson }
}
