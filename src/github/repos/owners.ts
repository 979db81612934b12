import { Problem } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'

interface RepoNode {
  nameWithOwner: string
  isPrivate: boolean
  isArchived: boolean
}

/** The repos of a user or organisation that the token can see, by name, less the archived ones. */
export async function ownedRepos(github: GitHub, owner: string): Promise<{ name: Repo; isPrivate: boolean }[]> {
  const nodes = await github.allNodes(
    `query OwnedRepos($owner: String!, $after: String) {
      repositoryOwner(login: $owner) {
        repositories(ownerAffiliations: [OWNER], orderBy: { field: NAME, direction: ASC }, first: 100, after: $after) {
          nodes { nameWithOwner isPrivate isArchived }
          ${PAGE_INFO}
        }
      }
    }`,
    { owner },
    ({ repositoryOwner }: { repositoryOwner: { repositories: Page<RepoNode> } | null }) => {
      if (!repositoryOwner) throw new Problem(`GitHub has no user or organisation named ${owner}. Check the spelling.`)
      return repositoryOwner.repositories
    },
  )
  return nodes.flatMap(({ nameWithOwner: name, isPrivate, isArchived }) => (isArchived ? [] : [{ name, isPrivate }]))
}
