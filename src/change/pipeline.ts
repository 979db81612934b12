import { remember } from '../core/collections.js'
import { Problem } from '../core/errors.js'
import type { Log } from '../core/log.js'
import type { Repo } from '../core/repo.js'
import type { GitHub } from '../github/client/client.js'
import { type History, readHistory } from '../github/pulls/history.js'
import { type RepoInfo, readBase } from '../github/repos/repos.js'
import { parseCommitMessage } from '../record/commit-message.js'
import type { Checkout } from '../workspace/checkout.js'
import { obstacleToPulls, obstacleToPush } from './admit/access.js'
import {
  type Admission,
  admitExistingPull,
  admitNewPull,
  type NewPullAdmission,
  settledByTitle,
} from './admit/admit.js'
import { type Halted, halt, haltOnError, isHalted, type Outcome } from './outcome.js'
import { Builder, type BuilderServices, type VerifiedChange } from './propose/propose.js'
import { openPullFor, pushNewBranch, pushToPull } from './publish/publish.js'
import type { PullContent } from './publish/pull-body.js'
import type {
  BuildSettings,
  ChangeRequest,
  Destination,
  ExistingPullDestination,
  NewPullDestination,
} from './request.js'

interface PipelineServices extends BuilderServices {
  github: GitHub
  log: Log
}

/** The one way that a change gets made: admit, prepare, implement, inspect, verify, admit again, publish. */
export class Pipeline {
  private readonly histories = new Map<string, Promise<History>>()
  private readonly obstacles = new Map<Repo, Promise<string | undefined>>()
  private readonly builder: Builder

  constructor(
    private readonly services: PipelineServices,
    readonly settings: BuildSettings,
  ) {
    this.builder = new Builder(services, settings)
  }

  /** A mode's pull requests in a repo, read once and shared with the first admission. */
  history(repo: Repo, mode: string, label: string): Promise<History> {
    return remember(this.histories, repo.toLowerCase(), () => readHistory(this.services.github, repo, mode, label))
  }

  /** The commit that new pull requests start from. */
  async openBase(repo: RepoInfo): Promise<Checkout> {
    const { github, checkouts } = this.services
    return checkouts.open(repo.name, (await readBase(github, repo, this.settings.baseBranch)).sha)
  }

  /** Throws, with the fix, if no pull request could come of this run. For modes that spend on the model before `run`. */
  async preflight(repo: RepoInfo): Promise<void> {
    const obstacle = await this.obstacle(repo)
    if (obstacle) throw new Problem(obstacle)
    const checkout = await this.openBase(repo)
    await this.builder.plan(checkout, checkout.sha)
  }

  /** Never throws: whatever happens is an outcome. */
  run(request: ChangeRequest, destination: Destination): Promise<Outcome> {
    const { log } = this.services
    return log.group(`Build ${request.work.name} in ${destination.repo}`, async () => {
      const running =
        destination.kind === 'new-pull'
          ? this.toNewPull(request, destination)
          : this.toExistingPull(request, destination)
      const outcome = await running.catch(haltOnError)
      log.info(`Outcome: ${outcome.kind}.${isHalted(outcome) ? ` ${outcome.reason}\n${outcome.output ?? ''}` : ''}`)
      return outcome
    })
  }

  private async toNewPull(request: ChangeRequest, destination: NewPullDestination): Promise<Outcome> {
    const { github } = this.services
    const history = (): Promise<History> => this.history(destination.repo, request.work.mode, destination.label)
    const admit = async (): Promise<NewPullAdmission | Halted> =>
      admitNewPull(github, await history(), request, destination, this.settings.baseBranch)
    const forgetHistory = (): boolean => this.histories.delete(destination.repo.toLowerCase())
    const open = (admission: NewPullAdmission, content: PullContent): ReturnType<typeof openPullFor> =>
      openPullFor(github, admission, content, destination, this.settings).finally(forgetHistory)

    const admission = await admit()
    if (isHalted(admission)) return admission
    const obstacle = await this.obstacle(admission.repo)
    if (obstacle) return halt('blocked', obstacle)
    if (admission.stranded) {
      const content = { ...parseCommitMessage(admission.stranded.message), stamp: admission.stranded.stamp }
      if (this.settings.dryRun)
        return { kind: 'previewed', title: content.title, proof: content.stamp.proof, writeUp: undefined }
      return open(admission, content)
    }
    if (destination.finishOnly) return halt('covered', `${admission.branch} is gone.`)
    return this.buildThen(request, admission, true, async ({ commit, content, writeUp }) => {
      forgetHistory()
      const current = await admit()
      if (isHalted(current)) return current
      const repeated = request.openEnded && settledByTitle(await history(), content.title)
      if (repeated) return repeated
      const pushed = await pushNewBranch(github, current, commit)
      if (isHalted(pushed)) return pushed
      const opened = await open({ ...current, headRepo: pushed.headRepo }, content)
      return isHalted(opened) ? opened : { ...opened, commit: { sha: pushed.sha, writeUp } }
    })
  }

  private async toExistingPull(request: ChangeRequest, destination: ExistingPullDestination): Promise<Outcome> {
    const { github } = this.services
    const admission = await admitExistingPull(github, destination)
    if (isHalted(admission)) return admission
    const obstacle = this.settings.dryRun
      ? undefined
      : await obstacleToPush(github, admission.headRepo ?? admission.repo.name)
    if (obstacle) return halt('blocked', obstacle)
    return this.buildThen(request, admission, false, async ({ commit, content, writeUp }) => {
      const current = await admitExistingPull(github, destination)
      if (isHalted(current)) return current
      const pushed = await pushToPull(github, current, commit)
      if (isHalted(pushed)) return pushed
      const { repo, branch } = current
      const pull = {
        repo: repo.name,
        number: destination.number,
        url: `${repo.url}/pull/${destination.number}`,
        branch,
      }
      return {
        kind: 'updated',
        pull,
        title: content.title,
        proof: content.stamp.proof,
        commit: { ...pushed, writeUp },
        warnings: [],
      }
    })
  }

  private async buildThen(
    request: ChangeRequest,
    admission: Admission,
    mayDraft: boolean,
    publish: (change: VerifiedChange) => Promise<Outcome>,
  ): Promise<Outcome> {
    const change = await this.builder.build(request, admission, mayDraft)
    if (isHalted(change)) return change
    const { content, writeUp, patchFile } = change
    const { proof } = content.stamp
    if (this.settings.dryRun) return { kind: 'previewed', title: content.title, proof, writeUp, patchFile }
    return { ...(await publish(change).catch(haltOnError)), patchFile }
  }

  private async obstacle(repo: RepoInfo): Promise<string | undefined> {
    if (this.settings.dryRun) return undefined
    return remember(this.obstacles, repo.name, () => obstacleToPulls(this.services.github, repo))
  }
}
