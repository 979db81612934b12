import { type Repo, repoParts, sameName, shortSha } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { branchMessage, type StrandedBranch } from '../../github/git/branches.js'
import { type ItemStatus, readItemStatus } from '../../github/issues/issues.js'
import { type History, type PastPull, pullsFromBranch, RETRY_LABEL } from '../../github/pulls/history.js'
import { readPullHead } from '../../github/pulls/write.js'
import { findHeadRepo, type RepoInfo, readBase, readRepo } from '../../github/repos/repos.js'
import { sharesKey, stampOfCommit } from '../../record/stamp.js'
import { type Halted, halt, isHalted } from '../outcome.js'
import type { ChangeRequest, ExistingPullDestination, NewPullDestination } from '../request.js'

const MAX_OPEN_PULLS = 3

/** Permission to build, with where to start and where the commit goes. */
export interface Admission {
  repo: RepoInfo
  startSha: string
  /** The commit that commands, guidance and the template are read from. */
  baseSha: string
  branch: string
  /** The repo itself or our fork. Undefined when a fork is still to be made. */
  headRepo: Repo | undefined
}

export interface NewPullAdmission extends Admission {
  baseBranch: string
  stranded: StrandedBranch | undefined
}

/** The pull request that settles some work: an open one before a merged one before a declined one. */
export function settlingPull<T extends PastPull>(pulls: T[]): T | undefined {
  return ['open', 'merged', 'declined'].flatMap((state) => pulls.filter((pull) => pull.state === state))[0]
}

/** Whether our own earlier pull requests rule this work out. It needs no request. */
function settledByHistory({ pulls }: History, keys: string[]): Halted | undefined {
  return haltFor(settlingPull(pulls.filter(({ stamp }) => sharesKey(stamp.keys, keys))))
}

/** For work that the model chooses as it builds, which no key can tell from what was offered before. */
export function settledByTitle({ pulls }: History, title: string): Halted | undefined {
  const subject = (text: string): string => text.replace(/^\w+: /, '')
  return haltFor(
    settlingPull(pulls.filter((pull) => pull.state !== 'merged' && sameName(subject(pull.title), subject(title)))),
  )
}

export function isCapped({ pulls }: History): boolean {
  return pulls.filter(({ state }) => state === 'open').length >= MAX_OPEN_PULLS
}

/** The part of admission that needs no request. Some of the history is enough to rule work out, never to admit it. */
export function ruledOut(history: History, keys: string[], selfPicked: boolean): Halted | undefined {
  const settled = settledByHistory(history, keys)
  if (settled || !selfPicked || !isCapped(history)) return settled
  return halt('capped', `${MAX_OPEN_PULLS} pull requests of this mode already wait for review in ${history.repo.name}.`)
}

/** Anyone's open pull request that closes an issue covers it. */
export function coveredBy([closer]: ItemStatus['closedBy']): Halted | undefined {
  return (
    closer &&
    halt('covered', `Pull request ${closer.number} already closes it.`, { pull: { ...closer, state: 'open' } })
  )
}

export async function admitNewPull(
  github: GitHub,
  history: History,
  { work, selfPicked }: ChangeRequest,
  destination: NewPullDestination,
  baseBranch: string | undefined,
): Promise<NewPullAdmission | Halted> {
  const { repo } = history
  const refused = ruledOut(history, work.keys, selfPicked)
  if (refused) return refused
  const headRepo = await findHeadRepo(github, repo)
  const [status, base, branch] = await Promise.all([
    work.issue === undefined ? undefined : readItemStatus(github, repo.name, work.issue),
    readBase(github, repo, baseBranch),
    freeBranch(github, repo, headRepo, destination.branch, work.keys),
  ])
  const covered = coveredBy(status?.closedBy ?? [])
  if (covered) return covered
  if (isHalted(branch)) return branch
  return { repo, startSha: base.sha, baseSha: base.sha, baseBranch: base.name, headRepo, ...branch }
}

export async function admitExistingPull(
  github: GitHub,
  { repo: name, number, sha }: ExistingPullDestination,
): Promise<Admission | Halted> {
  const [repo, head] = await Promise.all([readRepo(github, name), readPullHead(github, name, number)])
  const blocked = (why: string): Halted => halt('blocked', `Pull request ${number} ${why}, so nothing was pushed.`)
  const inRepo = sameName(head.headRepo, repo.name)
  if (!head.open) return blocked('is no longer open')
  if (head.sha !== sha) return blocked(`has moved from ${shortSha(sha)} to ${shortSha(head.sha)}`)
  if (!inRepo && !sameName(repoParts(head.headRepo ?? '').owner, repo.viewer)) return blocked("is from someone's fork")
  const headRepo = inRepo ? repo : await readRepo(github, head.headRepo ?? '')
  if (head.branch === headRepo.defaultBranch?.name) return blocked('has the default branch as its head')
  return { repo, startSha: sha, baseSha: head.baseSha, branch: head.branch, headRepo: headRepo.name }
}

/** The branch is a second record of the work: it still tells when a marker or label has been edited away. */
async function freeBranch(
  github: GitHub,
  repo: RepoInfo,
  headRepo: Repo | undefined,
  stem: string,
  keys: string[],
): Promise<Pick<NewPullAdmission, 'branch' | 'stranded'> | Halted> {
  for (let attempt = 1; ; attempt++) {
    const branch = attempt === 1 ? stem : `${stem}-${attempt}`
    const [pulls, message] = await Promise.all([
      pullsFromBranch(github, repo, branch),
      headRepo && branchMessage(github, headRepo, branch),
    ])
    const settled = haltFor(settlingPull(pulls.filter(({ stamp }) => !stamp || sharesKey(stamp.keys, keys))))
    if (settled) return settled
    if (pulls.length > 0) continue
    if (!headRepo || message === undefined) return { branch, stranded: undefined }
    const stamp = stampOfCommit(message)
    if (!stamp) return halt('covered', `The branch ${branch} exists already.`)
    if (sharesKey(stamp.keys, keys)) return { branch, stranded: { repo: headRepo, name: branch, message, stamp } }
  }
}

function haltFor(pull: PastPull | undefined): Halted | undefined {
  if (!pull) return undefined
  if (pull.state !== 'declined') return halt('covered', `Pull request ${pull.number} is ${pull.state}.`, { pull })
  const lift = `Reopen it, or label it ${RETRY_LABEL}, for another try.`
  return halt('declined', `Pull request ${pull.number} was closed without merging. ${lift}`, { pull })
}
