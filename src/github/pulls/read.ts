import { Problem } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import { type ItemRef, repoParts } from '../../core/repo.js'
import { type ActorNode, AUTHOR, loginOf } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { explainGraphql } from '../client/errors.js'
import { COMMENT_FIELDS, type Comment, type CommentNode, toComment } from '../issues/comments.js'
import { REPO_FIELDS, type RepoInfo, type RepoNode, toRepoInfo } from '../repos/repos.js'
import type { Pull, PullNode } from './pull.js'
import { PULL_FIELDS, toPull } from './pull.js'

/** A pull request that was read by its number. */
export interface PullDetails extends Pull, ItemRef {
  home: RepoInfo
  /** An App's login ends in `[bot]`. */
  author: string
  draft: boolean
  /** `UNKNOWN` while GitHub is still working it out. */
  mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN'
  /** Where its branch lives. Undefined when that fork was deleted. */
  headRepo: Repo | undefined
  base: string
  baseSha: string
  /** Lines added and deleted. */
  size: number
}

export interface Review extends Comment {
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED' | 'PENDING'
  /** Its author has write access. */
  byWriter: boolean
}

export interface ChangedFile {
  path: string
  /** Empty for a binary or very large change. */
  patch: string
}

interface DetailsNode extends PullNode, Pick<PullDetails, 'draft' | 'mergeable' | 'base' | 'baseSha'> {
  author: ActorNode
  headRepository: { nameWithOwner: string } | null
  additions: number
  deletions: number
}

export async function readPull(github: GitHub, { repo, number }: ItemRef): Promise<PullDetails> {
  type Data = { viewer: { login: string }; repository: (RepoNode & { pullRequest: DetailsNode | null }) | null }
  const { data, errors } = await github.partialGraphql<Data>(
    `query Pull($owner: String!, $repo: String!, $number: Int!) {
      viewer { login }
      repository(owner: $owner, name: $repo) {
        ${REPO_FIELDS}
        pullRequest(number: $number) {
          ${PULL_FIELDS} ${AUTHOR} mergeable additions deletions headRepository { nameWithOwner }
          draft: isDraft base: baseRefName baseSha: baseRefOid
        }
      }
    }`,
    { ...repoParts(repo), number },
  )
  if (errors[0] && (errors[0].type !== 'NOT_FOUND' || !data?.repository)) throw explainGraphql(errors[0])
  if (!data?.repository?.pullRequest) {
    throw new Problem(`${repo} has no pull request ${number}. Check the number: it may be that of an issue.`)
  }
  const node = data.repository.pullRequest
  const { draft, mergeable, base, baseSha } = node
  const home = toRepoInfo(data.repository, data.viewer.login)
  return {
    ...toPull(node),
    ...{ draft, mergeable, base, baseSha },
    repo: home.name,
    home,
    author: loginOf(node.author),
    headRepo: node.headRepository?.nameWithOwner,
    size: node.additions + node.deletions,
  }
}

/** Every node of one of a pull request's lists. */
export function pullConnection<T>(github: GitHub, pull: ItemRef, list: string, fields: string): Promise<T[]> {
  return github.allNodes(
    `query ${list.replace(/^./, (letter) => letter.toUpperCase())}($owner: String!, $repo: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) { ${list}(first: 100, after: $after) { nodes { ${fields} } ${PAGE_INFO} } }
      }
    }`,
    { ...repoParts(pull.repo), number: pull.number },
    (data: { repository: { pullRequest: Record<string, Page<T>> } }) => data.repository.pullRequest[list] as Page<T>,
  )
}

/** The submitted reviews, oldest first. */
export async function readReviews(github: GitHub, pull: ItemRef): Promise<Review[]> {
  type Node = CommentNode & { state: Review['state']; authorCanPushToRepository: boolean }
  const nodes = await pullConnection<Node>(github, pull, 'reviews', `${COMMENT_FIELDS} state authorCanPushToRepository`)
  return nodes
    .filter(({ state }) => state !== 'PENDING')
    .map((node) => ({ ...toComment(node), state: node.state, byWriter: node.authorCanPushToRepository }))
}

/** Up to GitHub's limit of 3,000 files. */
export async function readChangedFiles(github: GitHub, { repo, number }: ItemRef): Promise<ChangedFile[]> {
  const files: ChangedFile[] = []
  const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}/files'
  const params = { ...repoParts(repo), pull_number: number }
  for await (const page of github.pages(route, params)) {
    files.push(...page.map(({ filename, patch = '' }) => ({ path: filename, patch })))
  }
  return files
}
