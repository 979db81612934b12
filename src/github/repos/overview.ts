import { chunks } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { isFollowUp } from '../../record/stamp.js'
import { type GitHub, PAGE_INFO, type Page, repoAliases } from '../client/client.js'
import { explainGraphql, mayBeTooHeavy } from '../client/errors.js'
import {
  isStranded,
  namesakeField,
  REF_FIELDS,
  type RefNode,
  type StampedBranch,
  type StrandedBranch,
  stampedAmong,
  stampedBranches,
} from '../git/branches.js'
import { CLOSERS, type ClosersNode, closersOf, type ListedIssue } from '../issues/issues.js'
import { type History, toHistory } from '../pulls/history.js'
import type { PullNode } from '../pulls/pull.js'
import { PULL_FIELDS } from '../pulls/pull.js'
import { REPO_FIELDS, type RepoNode, toRepoInfo } from './repos.js'

/** Small enough for GitHub's limit of ten seconds a query. With 16 queries at a time, 80 repos take one round trip. */
const REPOS_A_QUERY = 5
const RECENT_PULLS = 30

interface SurveyScope {
  mode: string
  pullLabel: string
  /** Branch prefixes, each ending in a slash. */
  folders: string[]
  /** Left out, no issue is read. */
  issueLabel: string | undefined
}

/** Enough about a repo to tell, with no further request, that it has nothing to build. */
export interface Survey {
  /** Of the labelled pull requests, only the newest and the oldest open ones. */
  history: History
  stranded: StrandedBranch[]
  /** The open issues with the label, oldest first. */
  labelled: ListedIssue[]
  stars: number
  pushedAt: number
  about: { description: string; topics: string[] }
}

type IssueNode = ClosersNode & { number: number }

type SurveyNode = RepoNode & {
  stargazerCount: number
  pushedAt: string | null
  description: string | null
  repositoryTopics: { nodes: { topic: { name: string } }[] }
  pullRequests: { nodes: PullNode[] }
  openPulls: { nodes: PullNode[] }
  issues?: Page<IssueNode>
} & Record<`refs${number}`, { nodes: RefNode[] } | null> &
  Record<`namesake${number}`, unknown>

const labelledIssues = (after: string): string =>
  `issues(labels: [$issueLabel], states: OPEN, first: 50, after: ${after}) { nodes { number ${CLOSERS} } ${PAGE_INFO} }`

/** One promise for each repo, in order. A repo that cannot be read fails alone. */
export function surveyRepos(github: GitHub, repos: Repo[], scope: SurveyScope): Promise<Survey>[] {
  return chunks(repos, REPOS_A_QUERY).flatMap((batch) => {
    const together = ask(github, batch, scope)
    return batch.map(async (repo, index) => {
      try {
        return await (await together)(index)
      } catch (error) {
        // One large repo can make the whole batch time out, so each is asked for again on its own.
        if (batch.length === 1 || !mayBeTooHeavy(error)) throw error
        return (await ask(github, [repo], scope))(0)
      }
    })
  })
}

async function ask(github: GitHub, batch: Repo[], scope: SurveyScope): Promise<(index: number) => Promise<Survey>> {
  const { mode, pullLabel, folders, issueLabel } = scope
  const refs = folders.map(
    (folder, index) => `refs${index}: refs(refPrefix: "refs/heads/${folder}", first: 100) { nodes { ${REF_FIELDS} } }
      namesake${index}: ${namesakeField(folder)}`,
  )
  type Data = { viewer: { login: string } } & Record<`r${number}`, SurveyNode>
  const { data, errors } = await github.partialGraphql<Data>(
    `query Survey($pullLabel: String! ${issueLabel ? '$issueLabel: String!' : ''}) { viewer { login } ${repoAliases(batch, 'Surveyed')} }
    fragment Surveyed on Repository {
      ${REPO_FIELDS} stargazerCount pushedAt description repositoryTopics(first: 20) { nodes { topic { name } } }
      pullRequests(labels: [$pullLabel], last: ${RECENT_PULLS}) { nodes { ${PULL_FIELDS} } }
      openPulls: pullRequests(labels: [$pullLabel], states: OPEN, first: ${RECENT_PULLS}) { nodes { ${PULL_FIELDS} } }
      ${refs.join(' ')} ${issueLabel ? labelledIssues('null') : ''}
    }`,
    { pullLabel, issueLabel },
  )
  return async (index) => {
    const node = data?.[`r${index}`]
    const own = errors.find(({ path }) => !path || path[0] === `r${index}`)
    if (own || !node) {
      const { path = [], ...error } = own ?? errors[0] ?? { message: 'The answer was empty' }
      throw explainGraphql({ ...error, path: ['repository', ...path.slice(1)] })
    }
    const repo = toRepoInfo(node, data.viewer.login)
    const issues = node.issues?.pageInfo.hasNextPage
      ? await everyLabelledIssue(github, repo.name, issueLabel)
      : (node.issues?.nodes ?? [])
    const stampedIn = async (folder: string, at: number): Promise<StampedBranch[]> =>
      node[`namesake${at}`]
        ? stampedBranches(github, repo.name, folder)
        : stampedAmong(node[`refs${at}`]?.nodes ?? [], repo.name, folder)
    const ours = (await Promise.all(folders.map(stampedIn))).flat()
    const unlabelled = ours
      .filter(({ stamp }) => stamp.mode === mode && !isFollowUp(stamp))
      .flatMap(({ pull }) => pull ?? [])
      .filter(({ number, closed }) => !closed && !node.pullRequests.nodes.some((pull) => pull.number === number))
    return {
      history: { ...toHistory(repo, [...node.pullRequests.nodes, ...node.openPulls.nodes], mode), unlabelled },
      stranded: ours.filter(isStranded),
      labelled: issues.map((issue) => ({ number: issue.number, ...closersOf(issue) })),
      stars: node.stargazerCount,
      pushedAt: node.pushedAt ? Date.parse(node.pushedAt) : 0,
      about: {
        description: node.description ?? '',
        topics: node.repositoryTopics.nodes.map(({ topic }) => topic.name),
      },
    }
  }
}

function everyLabelledIssue(github: GitHub, repo: Repo, issueLabel: string | undefined): Promise<IssueNode[]> {
  return github.allNodes(
    `query LabelledIssues($owner: String!, $repo: String!, $issueLabel: String!, $after: String) {
      repository(owner: $owner, name: $repo) { ${labelledIssues('$after')} }
    }`,
    { ...repoParts(repo), issueLabel },
    (data: { repository: { issues: Page<IssueNode> } }) => data.repository.issues,
  )
}
