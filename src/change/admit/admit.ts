import { remember } from '../../core/collections.js'
import { type Repo, shortSha } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { branchMessage, type StrandedBranch, usableBranchName } from '../../github/git/branches.js'
import { readItemStatus } from '../../github/issues/issues.js'
import { type History, pullsFromBranch, readHistory } from '../../github/pulls/history.js'
import { hasOurHead } from '../../github/pulls/pull.js'
import { type PullDetails, readPull } from '../../github/pulls/read.js'
import { findHeadRepo, type RepoInfo, readBase, readRepo } from '../../github/repos/repos.js'
import { sharesKey, stampOfCommit } from '../../record/stamp.js'
import { type Halted, halt, isHalted } from '../outcome.js'
import type { ChangeRequest, ExistingPullDestination, NewPullDestination } from '../request.js'
import { coveredBy, haltFor, ruledOut, settlingPull } from './history-rules.js'

/** Permission to build, with where to start and where the commit goes. */
export interface Admission {
  repo: RepoInfo
  startSha: string
  /** The commit that commands, guidance and the template are read from. */
  baseSha: string
  branch: string
  /** The repo itself or our fork. Undefined when a fork is still to be made. */
  headRepo: Repo | undefined
  baseBranch: string
  /** The branch, if an earlier run has pushed this work to it and opened no pull request. */
  stranded?: StrandedBranch
  /** For a new pull request: the mode's earlier ones. */
  history?: History
  /** For a commit on an open pull request: that one. */
  pull?: PullDetails
}

type Asked = Pick<ChangeRequest, 'work' | 'destination' | 'selfPicked'>

/** Says whether work is still wanted, going by what GitHub records. It is asked before a build, and again after it. */
export class Admitter {
  private readonly histories = new Map<string, Map<string, Promise<History>>>()

  constructor(
    private readonly github: GitHub,
    private readonly baseBranch: string | undefined,
  ) {}

  /** A mode's pull requests in a repo, read once until they are forgotten. */
  history(repo: Repo, mode: string, label: string): Promise<History> {
    const ofRepo = remember(this.histories, repo.toLowerCase(), () => new Map())
    return remember(ofRepo, `${mode} ${label}`, () => readHistory(this.github, repo, mode, label))
  }

  forgetHistory(repo: Repo): void {
    this.histories.delete(repo.toLowerCase())
  }

  admit({ destination, ...asked }: Asked): Promise<Admission | Halted> {
    return destination.kind === 'new-pull' ? this.admitNewPull(asked, destination) : this.admitExistingPull(destination)
  }

  private async admitNewPull(
    { work, selfPicked }: Omit<Asked, 'destination'>,
    destination: NewPullDestination,
  ): Promise<Admission | Halted> {
    const { github } = this
    const history = await this.history(destination.repo, work.mode, destination.label)
    const { repo } = history
    const refused = ruledOut(history, work.keys, selfPicked)
    if (refused) return refused
    const headRepo = await findHeadRepo(github, repo)
    const [status, base, branch] = await Promise.all([
      work.issue === undefined ? undefined : readItemStatus(github, repo.name, work.issue),
      readBase(github, repo, this.baseBranch),
      freeBranch(github, repo, headRepo, destination.branch, work.keys),
    ])
    const covered = coveredBy(status?.closedBy ?? [])
    if (covered) return covered
    if (isHalted(branch)) return branch
    if (destination.finishOnly && !branch.stranded) return halt('covered', `${branch.branch} is gone.`)
    return { repo, startSha: base.sha, baseSha: base.sha, baseBranch: base.name, headRepo, history, ...branch }
  }

  private async admitExistingPull(destination: ExistingPullDestination): Promise<Admission | Halted> {
    const { number, sha, merging } = destination
    const pull = await readPull(this.github, destination)
    const { home: repo, branch } = pull
    const blocked = (why: string): Halted => halt('blocked', `Pull request ${number} ${why}, so nothing was pushed.`)
    if (pull.state !== 'open') return blocked('is no longer open')
    if (pull.sha !== sha) return blocked(`has moved from ${shortSha(sha)} to ${shortSha(pull.sha)}`)
    if (!pull.headRepo || !hasOurHead(pull, repo.viewer)) return blocked("is from someone's fork")
    const headRepo = pull.fromFork ? await readRepo(this.github, pull.headRepo) : repo
    if (branch === headRepo.defaultBranch?.name) return blocked('has the default branch as its head')
    const [startSha, baseSha] = [merging ?? sha, merging ?? pull.baseSha]
    return { repo, startSha, baseSha, baseBranch: pull.base, branch, headRepo: headRepo.name, pull }
  }
}

/**
 * The first free branch name: `wanted`, then `wanted-2` and so on. A branch of that name, or a pull request from it,
 * may show that the work is covered or declined. That holds even if someone has removed our marker or label.
 */
async function freeBranch(
  github: GitHub,
  repo: RepoInfo,
  headRepo: Repo | undefined,
  wanted: string,
  keys: string[],
): Promise<Pick<Admission, 'branch' | 'stranded'> | Halted> {
  const stem = await usableBranchName(github, headRepo ?? repo.name, wanted)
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
