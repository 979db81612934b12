import { chunks } from '../../core/collections.js'
import { type ItemRef, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { explainGraphql, type GraphqlError } from '../client/errors.js'
import { COMMENT_FIELDS, type Comment, type CommentNode, toComment } from '../issues/comments.js'
import { PULL_COMMIT_FIELDS, type PullCommit, type PullCommitNode, toPullCommit } from './commits.js'
import type { PullDetails } from './read.js'

// Enough about some open pull requests to tell which need tending, in two requests and with no clone.

const PULLS_A_QUERY = 20
const MAX_COMMITS = 50
export const COMMENTS_READ = 20

export interface Condition extends ItemRef {
  sha: string
  mergeable: PullDetails['mergeable']
  /** Oldest first. Empty if there are more than `MAX_COMMITS`, as so many cannot all be ours. */
  commits: PullCommit[]
  /** The latest ones. */
  comments: Comment[]
  /** The latest commit of the base, if that is not the one that the pull request was built on or last merged. */
  newBase: string | undefined
  /** The files that both the pull request and the base have changed, each as `<path> <blob id on the base>`. */
  overlap: string[]
  /** The checks that fail on the head and not on the base. Undefined if the token may not read checks. */
  newlyRed: string[] | undefined
}

type Checked = {
  statusCheckRollup?: { contexts: { nodes: { name: string; conclusion?: string | null; state?: string }[] } } | null
}

interface PullNode {
  headRefOid: string
  mergeable: Condition['mergeable']
  baseRef: { target: { oid: string } } | null
  files: { nodes: { path: string }[] } | null
  commits: { totalCount: number; nodes: PullCommitNode[] }
  head: { nodes: { commit: Checked }[] }
  comments: { nodes: CommentNode[] }
}

/** What the first query tells of a pull request. `builtOn` is the base commit that it started from or last merged. */
type Seen = Omit<Condition, 'overlap'> & { builtOn: string | undefined; paths: string[] }

const CHECKS = `statusCheckRollup { contexts(first: 100) { nodes {
  ... on CheckRun { name conclusion } ... on StatusContext { name: context state }
} } }`

const PULL = `headRefOid mergeable baseRef { target { oid } } files(first: 100) { nodes { path } }
  commits(first: ${MAX_COMMITS}) { totalCount nodes { ${PULL_COMMIT_FIELDS} } }
  head: commits(last: 1) { nodes { commit { ${CHECKS} } } }
  comments(last: ${COMMENTS_READ}) { nodes { ${COMMENT_FIELDS} } }`

export async function readConditions(github: GitHub, pulls: ItemRef[]): Promise<Condition[]> {
  const read = async (batch: ItemRef[]): Promise<Condition[]> => withBases(github, await readPulls(github, batch))
  return (await Promise.all(chunks(pulls, PULLS_A_QUERY).map(read))).flat()
}

async function readPulls(github: GitHub, pulls: ItemRef[]): Promise<Seen[]> {
  const selections = pulls.map(({ number }) => `pullRequest(number: ${number}) { ${PULL} }`)
  const answers = await askEach<{ pullRequest: PullNode }>(github, 'Conditions', pulls, selections)
  return answers.map(({ item, node: { pullRequest: node }, checksRefused }) => {
    const commits = node.commits.totalCount > MAX_COMMITS ? [] : node.commits.nodes.map(toPullCommit)
    const builtOn = commits.findLast(({ parents }) => parents.length > 1)?.parents[1] ?? commits[0]?.parents[0]
    const tip = node.baseRef?.target.oid
    return {
      ...{ repo: item.repo, number: item.number, sha: node.headRefOid, mergeable: node.mergeable, commits, builtOn },
      comments: node.comments.nodes.map(toComment),
      paths: node.files?.nodes.map(({ path }) => path) ?? [],
      newBase: builtOn && tip !== builtOn ? tip : undefined,
      newlyRed: checksRefused ? undefined : redIn(node.head.nodes[0]?.commit),
    }
  })
}

/** Finds `overlap` by comparing the base at `builtOn` with the base now, and drops checks that are red on either. */
async function withBases(github: GitHub, pulls: Seen[]): Promise<Condition[]> {
  const unsettled = pulls.filter(({ builtOn, newBase, newlyRed }) => builtOn && (newBase || newlyRed?.length))
  const selections = unsettled.map(({ builtOn, newBase, newlyRed, paths }) =>
    Object.entries({ old: builtOn, now: newBase ?? builtOn })
      .flatMap(([side, sha]) => [
        `${side}: object(oid: "${sha}") { oid ${newlyRed?.length ? `... on Commit { ${CHECKS} }` : ''} }`,
        ...(newBase ? paths : []).map(
          (path, at) => `${side}${at}: object(expression: ${JSON.stringify(`${sha}:${path}`)}) { oid }`,
        ),
      ])
      .join(' '),
  )
  type Objects = Record<string, (Checked & { oid: string }) | null | undefined>
  const answers = await askEach<Objects>(github, 'Bases', unsettled, selections)
  return pulls.map(({ builtOn, paths, ...pull }, index) => {
    const found = answers.find(({ item }) => item === pulls[index])?.node ?? {}
    const redOnBase = [...redIn(found.old), ...redIn(found.now)]
    return {
      ...pull,
      overlap: paths.flatMap((path, at) => {
        const [old, now] = [found[`old${at}`]?.oid, found[`now${at}`]?.oid]
        return old === now ? [] : `${path} ${now}`
      }),
      newlyRed: pull.newlyRed?.filter((name) => !redOnBase.includes(name)),
    }
  })
}

/** Runs each selection on its item's repo, in one query. Every error throws, except that checks may not be read. */
async function askEach<T>(
  github: GitHub,
  name: string,
  items: ItemRef[],
  selections: string[],
): Promise<{ item: ItemRef; node: T; checksRefused: boolean }[]> {
  if (items.length === 0) return []
  const fields = items.map((item, index) => {
    const { owner, repo } = repoParts(item.repo)
    return `p${index}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(repo)}) { ${selections[index]} }`
  })
  const { data, errors } = await github.partialGraphql<Record<string, T>>(`query ${name} { ${fields.join(' ')} }`, {})
  const isAboutChecks = ({ type, path }: GraphqlError): boolean =>
    type === 'FORBIDDEN' && Boolean(path?.includes('statusCheckRollup'))
  const error = errors.find((one) => !isAboutChecks(one))
  if (error) throw explainGraphql(error)
  return items.map((item, index) => ({
    item,
    node: data?.[`p${index}`] as T,
    checksRefused: errors.some(({ path }) => path?.[0] === `p${index}`),
  }))
}

function redIn(commit: Checked | null | undefined): string[] {
  const checks = commit?.statusCheckRollup?.contexts.nodes ?? []
  return checks
    .filter(({ conclusion, state }) => ['FAILURE', 'ERROR'].includes(conclusion ?? state ?? ''))
    .map(({ name }) => name)
}
