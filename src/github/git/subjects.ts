import { type Repo, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { type CommitNode, isHuman } from './last-commit.js'

const COMMITS_READ = 40

/** The subjects of the latest commits that people made, newest first. A merge commit gives its pull request's title. */
export async function recentSubjects(github: GitHub, repo: Repo, sha: string): Promise<string[]> {
  const { repository } = await github.graphql<{ repository: { object: { history: { nodes: CommitNode[] } } } }>(
    `query Subjects($owner: String!, $repo: String!, $sha: GitObjectID!) {
      repository(owner: $owner, name: $repo) {
        object(oid: $sha) { ... on Commit { history(first: ${COMMITS_READ}) { nodes { message author { name email } } } } }
      }
    }`,
    { ...repoParts(repo), sha },
  )
  return repository.object.history.nodes
    .filter(isHuman)
    .map(({ message }) => message.replace(/^Merge pull request .*\s*/, '').split('\n')[0] ?? '')
    .filter((subject) => subject && !/^(?:Merge|Revert) /.test(subject))
}
