import { createHash } from 'node:crypto'
import { closingIssues } from './closing.js'
import { changedFiles } from './diff.js'
import { type Files, person } from './git-store.js'
import { type Act, Issue, type IssueOptions } from './issue.js'
import type { Repo } from './repo.js'
import { addReview, addThread, type ReviewOptions, type ThreadOptions } from './review.js'
import { hide, iso, type Time } from './values.js'

export interface PullOptions extends IssueOptions {
  /** A branch name. If it does not exist and no `files` are given, the pull request has no git data. */
  head?: string
  /** Committed to the head branch. */
  files?: Files
  /** A fork, or the owner of one (made if needed). Null is a fork that was deleted. */
  headRepo?: Repo | string | null
  headSha?: string
  base?: string
  draft?: boolean
  mergedAt?: Time
  mergeable?: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN'
  /** How many reads find mergeability still being computed. */
  unknownFor?: number
}

const madeUpSha = (seed: string) => createHash('sha1').update(seed).digest('hex')

function forkOf(repo: Repo, wanted: PullOptions['headRepo']) {
  if (typeof wanted !== 'string') return wanted
  const [owner, name = repo.name] = wanted.split('/')
  return repo.world.repo(`${owner}/${name}`) ?? repo.fork(owner, { name })
}

export class Pull extends Issue {
  declare headRepo: Repo | null
  head = ''
  headSha = ''
  base = ''
  baseSha = ''
  hasGitData = false
  draft = false
  mergedAt: string | null = null
  /** Left out, git is asked. */
  mergeable?: string
  unknownFor = 0
  reviewers: string[] = []
  teamReviewers: string[] = []
  reviews = []
  threads = []

  open(repo: Repo, options: PullOptions) {
    const { files, headRepo = repo, mergedAt, state = mergedAt ? 'merged' : 'open', ...rest } = options
    const { base = repo.defaultBranch, head = `change-${repo.lastNumber + 1}` } = options
    super.open(repo, { closedAt: mergedAt, ...rest, state })
    hide(this, { headRepo: forkOf(repo, headRepo) })
    Object.assign(this, { base, head, baseSha: madeUpSha(base), headSha: options.headSha ?? madeUpSha(this.nodeId) })
    if (state === 'merged') this.mergedAt = this.closedAt
    if (files) {
      const from = this.headRepo.tip(head) ?? repo.tip(base)
      this.headRepo.commit(head, files, {
        from,
        message: this.title,
        author: this.author ?? 'ghost',
        date: this.createdAt,
      })
    }
    const tip = (files || options.head) && this.headRepo?.tip(head)
    if (tip) {
      this.hasGitData = true
      this.headRepo.headOf.push(this)
      this.moveHead(tip)
    }
    return this
  }

  private moveHead(sha: string) {
    this.repo.store.run(['update-ref', `refs/pull/${this.number}/head`, sha])
    Object.assign(this, { headSha: sha, baseSha: this.repo.tip(this.base) ?? this.baseSha })
  }

  /** An open pull request follows its branch, and closes when that is deleted. */
  followHead(at?: Time) {
    if (this.state !== 'open' || !this.hasGitData || !this.headRepo) return
    const tip = this.headRepo.tip(this.head)
    if (!tip) this.close({ at })
    else if (tip !== this.headSha) {
      this.moveHead(tip)
      this.touch(at)
    }
  }

  get merged() {
    return this.mergedAt !== null
  }

  readMergeable() {
    return this.unknownFor > 0 && this.unknownFor-- > 0 ? 'UNKNOWN' : (this.mergeable ?? this.tryMerge())
  }

  private tryMerge() {
    const { repo, headSha } = this
    const tip = this.hasGitData && repo.tip(this.base)
    const conflicts = tip && repo.store.ask('merge-tree', '--write-tree', tip, headSha) === undefined
    return conflicts ? 'CONFLICTING' : 'MERGEABLE'
  }

  changedFiles() {
    if (!this.hasGitData) return []
    const { world, store } = this.repo
    return world.view(['files', this.baseSha, this.headSha], () => changedFiles(store, this.baseSha, this.headSha))
  }

  /** Oldest first. */
  commits() {
    if (this.hasGitData) return this.repo.store.log('--reverse', `${this.baseSha}..${this.headSha}`)
    const author = person(this.author ?? 'ghost', this.createdAt)
    return [{ sha: this.headSha, tree: this.headSha, parents: [], author, committer: author, message: this.title }]
  }

  reopen(act?: Act) {
    super.reopen(act).followHead(act?.at)
    return this
  }

  merge(act: Act = {}) {
    const { repo, base, headSha } = this
    this.mergedAt = iso(act.at)
    this.close(act)
    for (const issue of closingIssues(this)) issue.close(act)
    if (!this.hasGitData) return this
    const parents = [repo.tip(base), headSha]
    const tree = repo.store.run(['merge-tree', '--write-tree', ...parents])
    const author = person(act.actor ?? 'maintainer', act.at)
    const sha = repo.store.writeCommit({ tree, parents, author, message: `Merge pull request #${this.number}` })
    repo.git('update-ref', `refs/heads/${base}`, sha)
    return this
  }

  review(options: ReviewOptions = {}) {
    return addReview(this, options)
  }

  thread(options: ThreadOptions) {
    return addThread(this, options)
  }

  checkRun(options) {
    return this.repo.checks.addRun(this.headSha, options)
  }

  status(options) {
    return this.repo.checks.addStatus(this.headSha, options)
  }

  awaitApproval(workflow = 'CI') {
    return this.repo.checks.suite(this.headSha, { workflow, awaitingApproval: true })
  }
}
