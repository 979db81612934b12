import { remember } from '../core/collections.js'
import type { Problem } from '../core/errors.js'
import type { Repo } from '../core/repo.js'
import { recentSubjects } from '../github/git/subjects.js'
import type { History } from '../github/pulls/history.js'
import { type PullDetails, readChangedFiles } from '../github/pulls/read.js'
import type { RepoInfo } from '../github/repos/repos.js'
import { readBase } from '../github/repos/repos.js'
import type { Workbench } from '../proof/workbench.js'
import type { Checkout } from '../workspace/checkout.js'
import type { Sandbox } from '../workspace/sandbox/sandbox.js'
import { problemWithPulls, problemWithPush } from './admit/access.js'
import type { Admission } from './admit/admit.js'
import { Admitter } from './admit/admit.js'
import { withChangedOnBase } from './base-tests.js'
import type { Store } from './commands/remembered.js'
import { inputsToPaste } from './commands/wording.js'
import type { Prepared } from './commands/workbenches.js'
import { Workbenches } from './commands/workbenches.js'
import { earlierTry } from './earlier-try.js'
import { withHouseRules } from './house-rules/house-rules.js'
import { titleLike } from './house-rules/titles.js'
import type { Halted, Outcome } from './outcome.js'
import { halt, haltOnError, isHalted } from './outcome.js'
import { plainReason } from './outcome-summary.js'
import { pathPolicyFor } from './policy/path-policy.js'
import type { Proposal } from './proposal.js'
import { gistOf } from './proposal.js'
import type { ProposeServices } from './propose/job.js'
import { proposalFromBranch, propose } from './propose/propose.js'
import { mendLabels } from './publish/labels.js'
import { publish } from './publish/publish.js'
import type { BuildSettings, ChangeRequest } from './request.js'
import { addTo } from './request.js'
import { aboutDiff, aboutPull } from './whole-pull.js'

type PipelineServices = Omit<ProposeServices, 'workbenches' | 'settings'> & { sandbox: Sandbox; state: Store }

/** The one way that a change gets made: `propose`, then `publish`. Neither throws: whatever happens is a value. */
export class Pipeline {
  private readonly admitter: Admitter
  private readonly workbenches: Workbenches
  private readonly accessProblems = new Map<Repo, Promise<Problem | undefined>>()

  constructor(
    private readonly services: PipelineServices,
    readonly settings: BuildSettings,
  ) {
    this.admitter = new Admitter(services.github, settings.baseBranch)
    this.workbenches = new Workbenches(services, settings)
  }

  /** Admits the work, has the model make it and proves it. Nothing is written to GitHub. */
  async propose(request: ChangeRequest): Promise<Proposal | Halted> {
    const { model, log } = this.services
    const spentBefore = model.budget.spentUsd
    const result = await log.group(`Build ${request.work.name} in ${request.destination.repo}`, () =>
      this.admitAndBuild(request).catch(haltOnError),
    )
    if (isHalted(result)) this.logOutcome(result)
    return { ...result, spent: model.budget.shareSpentSince(spentBefore) }
  }

  /** Admits the work again, then pushes it and opens its pull request. A dry run only says what it would publish. */
  async publish(proposal: Proposal): Promise<Outcome> {
    const { settings, admitter } = this
    const { change, spent } = proposal
    const outcome: Outcome = settings.dryRun
      ? { kind: 'previewed', ...gistOf(proposal) }
      : await publish(proposal, { github: this.services.github, admitter, settings }).catch(haltOnError)
    this.logOutcome(outcome)
    return { ...outcome, spent, patchFile: change?.patchFile }
  }

  /** A mode's pull requests in a repo, read once and shared with the first admission. */
  history(repo: Repo, mode: string, label: string): Promise<History> {
    return this.admitter.history(repo, mode, label)
  }

  /** Gives labels and reviewers to the pull requests that a killed run left without. If there is none, it makes no request. */
  mendLabels(history: History, mode: string, label: string): Promise<void> {
    return mendLabels(this.services.github, history, { mode, label }, this.settings)
  }

  /** The commit that new pull requests start from. */
  async openBase(repo: RepoInfo): Promise<Checkout> {
    const { github, checkouts } = this.services
    return checkouts.open(repo.name, (await readBase(github, repo, this.settings.baseBranch)).sha)
  }

  /** Sets a clone up for running the checks. A build on the same clone then finds that done. */
  async benchFor(checkout: Checkout): Promise<Workbench | undefined> {
    const { trial: bench } = await this.workbenches.prepare(await this.workbenches.plan(checkout, checkout.sha))
    return 'failedSetup' in bench ? undefined : bench
  }

  /** Why a change to these files of a clone would be refused. */
  async objectionTo(checkout: Checkout, paths: string[]): Promise<string | undefined> {
    const policy = await pathPolicyFor(await this.workbenches.plan(checkout, checkout.sha), this.settings)
    return paths.map((path) => policy(path)).find(Boolean)
  }

  /** Sets the base up as a build would, and starts its checks. */
  async prepareBase(repo: RepoInfo): Promise<Prepared> {
    const checkout = await this.openBase(repo)
    return this.workbenches.prepare(await this.workbenches.plan(checkout, checkout.sha), true)
  }

  /** Markdown for the summary, for each repo whose commands are the model's. */
  commandsToPaste(): string[] {
    return [...this.workbenches.workedOut].map(([repo, found]) => inputsToPaste(repo, found, this.settings))
  }

  /** Throws, with the fix, if no pull request could come of this run. For modes that spend on the model first. */
  async preflight(repo: RepoInfo): Promise<void> {
    const problem = await this.problemWithPulls(repo)
    if (problem) throw problem
    const checkout = await this.openBase(repo)
    await this.workbenches.plan(checkout, checkout.sha)
  }

  private async admitAndBuild(request: ChangeRequest): Promise<Proposal | Halted> {
    const { services, settings, workbenches } = this
    const admission = await this.admitter.admit(request)
    if (isHalted(admission)) return admission
    const problem = settings.dryRun ? undefined : await this.accessProblem(request, admission)
    if (problem) return halt('blocked', problem.message, { error: problem })
    const build = (full: ChangeRequest): Promise<Proposal | Halted> =>
      propose(full, admission, { ...services, workbenches, settings })
    if (admission.pull) {
      const commit = await build(await this.forOpenPull(request, admission.pull))
      if (isHalted(commit)) return commit
      const start = await services.checkouts.open(admission.repo.name, admission.startSha)
      // If the base cannot be read, the description warns of every rewritten test.
      return withChangedOnBase(commit, start, admission.baseSha).catch(() => commit)
    }
    const subjects = await recentSubjects(services.github, admission.repo.name, admission.baseSha)
    const proposal = admission.stranded
      ? proposalFromBranch(request, admission.stranded)
      : await build(await this.forNewPull(request, admission, subjects))
    return isHalted(proposal)
      ? proposal
      : { ...proposal, title: titleLike(subjects, proposal.title), commitTitle: proposal.title }
  }

  private async forOpenPull(request: ChangeRequest, pull: PullDetails): Promise<ChangeRequest> {
    const { github, model } = this.services
    // A merge starts with the pull request in its work tree, where the old diff's lines no longer hold.
    const files = request.startTree ? [] : await readChangedFiles(github, pull)
    return addTo(addTo(request, aboutPull(pull, request, model.secrets)), aboutDiff(files, model.secrets))
  }

  private async forNewPull(
    request: ChangeRequest,
    { repo, baseSha, history }: Admission,
    subjects: string[],
  ): Promise<ChangeRequest> {
    const { github, checkouts, model } = this.services
    const earlier = history && (await earlierTry(history, request.work.keys, github, model.secrets))
    return withHouseRules(addTo(request, earlier), await checkouts.open(repo.name, baseSha), subjects, model.secrets)
  }

  private accessProblem({ destination }: ChangeRequest, { repo, headRepo }: Admission): Promise<Problem | undefined> {
    if (destination.kind === 'new-pull') return this.problemWithPulls(repo)
    return problemWithPush(this.services.github, headRepo ?? repo.name)
  }

  private problemWithPulls(repo: RepoInfo): Promise<Problem | undefined> {
    return remember(this.accessProblems, repo.name, () => problemWithPulls(this.services.github, repo))
  }

  private logOutcome(outcome: Outcome): void {
    const details = isHalted(outcome) ? ` ${plainReason(outcome)}\n${outcome.output ?? ''}` : ''
    this.services.log.info(`Outcome: ${outcome.kind}.${details}`)
  }
}
