import type { Repo } from '../../core/repo.js'
import { repoParts } from '../../core/repo.js'
import { stampOfCommit } from '../../record/stamp.js'
import type { GitHub, Page } from '../client/client.js'
import { PAGE_INFO } from '../client/client.js'

const COMMIT_PAGES = 5

export interface CommitNode {
  message: string
  author: { name: string | null; email: string | null } | null
}

/** When a person last committed before `sha`. If bots made all of the last 500 commits, the oldest of those. */
export async function lastHumanCommit(github: GitHub, repo: Repo, sha: string): Promise<number> {
  type Data = { repository: { object: { history: Page<CommitNode & { committedDate: string }> } } }
  let time = Date.now()
  for (let page = 0, after: string | null = null; page < COMMIT_PAGES; page++) {
    const data: Data = await github.graphql<Data>(
      `query Commits($owner: String!, $repo: String!, $sha: GitObjectID!, $after: String) {
        repository(owner: $owner, name: $repo) {
          object(oid: $sha) {
            ... on Commit {
              history(first: 100, after: $after) { nodes { committedDate message author { name email } } ${PAGE_INFO} }
            }
          }
        }
      }`,
      { ...repoParts(repo), sha, after },
    )
    const { nodes, pageInfo } = data.repository.object.history
    for (const commit of nodes) {
      time = Date.parse(commit.committedDate)
      if (isHuman(commit)) return time
    }
    if (!pageInfo.hasNextPage) break
    after = pageInfo.endCursor
  }
  return time
}

/** With a personal token our own commits have a person as their author, so they are recognised by their stamp. */
export function isHuman({ author, message }: CommitNode): boolean {
  const isBot = /\[bot\]|^(?:github[ -]actions?|\S+[ -]bot)\n/i.test(`${author?.name}\n${author?.email}`)
  return !isBot && !stampOfCommit(message)
}
