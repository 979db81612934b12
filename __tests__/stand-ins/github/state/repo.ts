import { upload } from '../uploads.js'
import { Checks } from './checks.js'
import { type CommitOptions, type Files, GitStore } from './git-store.js'
import { Issue, type IssueOptions } from './issue.js'
import { Pull, type PullOptions } from './pull.js'
import { asFields, hide, isBot, iso, same, type Time } from './values.js'
import type { World } from './world.js'

class Settings {
  private = false
  archived = false
  stars = 0
  defaultBranch = 'main'
  description: string | null = null
  topics: string[] = []
  /** Names from before a rename or a transfer, which GraphQL still resolves. */
  formerNames: string[] = []
  ownerType: 'Organization' | 'User' = 'Organization'
  collaborators: Record<string, 'read' | 'triage' | 'write' | 'maintain' | 'admin'> = { maintainer: 'admin' }
  teams: string[] = []
  protectedBranches: string[] = []
  allowActionsPrs = true
  allowDrafts = true
  hasIssuesEnabled = true
  hasPullRequestsEnabled = true
  pullRequestCreationPolicy: 'ALL' | 'COLLABORATORS_ONLY' = 'ALL'
  createdAt = iso()
  pushedAt: string | null = null
}

export type RepoOptions = Partial<Settings> & { files?: Files; committedAt?: Time; committedBy?: string; parent?: Repo }

export function addRepo(world: World, fullName: string, options: RepoOptions = {}) {
  if (world.repo(fullName)) throw new Error(`${fullName} exists already`)
  const { files, committedAt: date, committedBy: author, parent, ...settings } = options
  const repo = world.register('Repository', new Repo(fullName))
  hide(repo, { world, parent, store: new GitStore(world, repo), checks: new Checks(repo) })
  world.repos.push(Object.assign(repo, asFields(settings)))
  if (files) repo.commit(repo.defaultBranch, files, { message: 'Initial commit', date, author })
  return Object.assign(repo, asFields({ pushedAt: settings.pushedAt ?? date }))
}

export class Repo extends Settings {
  declare id: number
  declare nodeId: string
  declare world: World
  declare store: GitStore
  declare checks: Checks
  declare parent?: Repo
  owner: string
  name: string
  issues: Issue[] = []
  pulls: Pull[] = []
  items = new Map<number, Issue>()
  labels = []
  /** The commits that GitHub signed. */
  verified = new Set<string>()
  /** Pull requests, here or in the parent, whose head is a real branch of this repo. */
  headOf: Pull[] = []
  /** How many more requests find a new fork's git data missing. */
  forkingFor = 0
  lastNumber = 0

  constructor(public fullName: string) {
    super()
    ;[this.owner, this.name] = fullName.split('/')
  }

  get url() {
    return `${this.world.serverUrl}/${this.fullName}`
  }

  get gitDir() {
    return this.store.dir
  }

  get forks(): Repo[] {
    return this.world.repos.filter((repo) => repo.parent === this)
  }

  get isEmpty() {
    return this.store.refs().size === 0
  }

  /** The role that a login was given, as opposed to what anyone may do in a public repo. */
  grantOf(login: string | null) {
    if (same(login, this.owner)) return 'admin'
    return Object.entries(this.collaborators).find(([name]) => same(name, login))?.[1]
  }

  roleOf(login: string) {
    return this.grantOf(login) ?? (this.private || isBot(login) ? 'none' : 'read')
  }

  associationOf(login: string | null) {
    if (same(login, this.owner)) return 'OWNER'
    return this.grantOf(login) ? 'COLLABORATOR' : 'NONE'
  }

  stillForking() {
    return this.forkingFor > 0 && this.forkingFor-- > 0
  }

  git(...args: string[]) {
    const output = this.store.run(args)
    this.refsChanged()
    return output
  }

  sha(ref = this.defaultBranch) {
    return this.store.commitSha(ref)
  }

  tip(branch: string) {
    return this.store.hasBranch(branch) ? this.store.refs().get(`refs/heads/${branch}`) : undefined
  }

  /** Undefined if there is no such file. */
  file(ref: string, path: string) {
    const sha = this.store.resolve(`${ref}:${path}`)
    return sha && this.store.blob(sha).toString()
  }

  branches() {
    return [...this.store.refs().keys()].flatMap((ref) => /^refs\/heads\/(.*)/.exec(ref)?.[1] ?? [])
  }

  commit(branch: string, files: Files, options: CommitOptions = {}) {
    const parent = options.from ? this.sha(options.from) : (this.tip(branch) ?? this.sha())
    if (options.from && !parent) throw new Error(`${this.fullName} has no ${options.from}`)
    const sha = this.store.commitFiles(branch, parent, files, options)
    this.pushedAt = iso(options.date)
    this.refsChanged(options.date)
    return sha
  }

  deleteBranch(branch: string) {
    this.git('update-ref', '-d', `refs/heads/${branch}`)
  }

  refsChanged(at?: Time) {
    this.world.changed()
    for (const pull of this.headOf) pull.followHead(at)
  }

  fork(owner: string, { name = this.name, defaultBranchOnly = false } = {}): Repo {
    const { defaultBranch, description } = this
    const settings = { defaultBranch, description, private: this.private, hasIssuesEnabled: false, collaborators: {} }
    const fork = addRepo(this.world, `${owner}/${name}`, { ...settings, ownerType: 'User', parent: this })
    const branches = defaultBranchOnly ? [defaultBranch] : this.branches()
    const updates = branches.map((branch) => `create refs/heads/${branch} ${this.tip(branch)}\n`)
    if (!this.isEmpty) fork.store.run(['update-ref', '--stdin'], updates.join(''))
    fork.pushedAt = this.pushedAt
    return fork
  }

  upload(bytes: Buffer) {
    return upload(this, bytes)
  }

  findLabel(name: string) {
    return this.labels.find((label) => same(label.name, name))
  }

  addLabel(name: string, { color = 'ededed' } = {}) {
    if (!this.findLabel(name))
      this.labels.push(this.world.register('Label', { repo: this, name, color, description: null }))
    return this.findLabel(name)
  }

  addIssue(options: IssueOptions = {}) {
    const issue = this.world.register('Issue', new Issue()).open(this, options)
    this.issues.push(issue)
    return issue
  }

  addPull(options: PullOptions = {}) {
    const pull = this.world.register('PullRequest', new Pull()).open(this, options)
    this.pulls.push(pull)
    return pull
  }

  /** An issue or a pull request. */
  item(number: number) {
    return this.items.get(Number(number))
  }
}
