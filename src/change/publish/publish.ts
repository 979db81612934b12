import { messageOf, Problem } from '../../core/errors.js'
import type { GitHub } from '../../github/client/client.js'
import type { NewCommit } from '../../github/git/commits.js'
import { advanceBranch, createBranch, storeCommit, storeCommitInFork } from '../../github/git/commits.js'
import { compare } from '../../github/git/compare.js'
import { createFork } from '../../github/repos/repos.js'
import { commitMessage } from '../../record/commit-message.js'
import type { Admission, Admitter } from '../admit/admit.js'
import { settledByTitle } from '../admit/history-rules.js'
import type { Halted, Published } from '../outcome.js'
import { halt, isHalted } from '../outcome.js'
import type { Proposal } from '../proposal.js'
import { gistOf } from '../proposal.js'
import type { BuildSettings, ExistingPullDestination, NewPullDestination } from '../request.js'
import { openPullFor } from './open-pull.js'
import { describeHead } from './revise-body.js'

interface PublishServices {
  github: GitHub
  admitter: Admitter
  settings: BuildSettings
}

export async function publish(proposal: Proposal, services: PublishServices): Promise<Published | Halted> {
  const { destination, selfPicked, stamp } = proposal
  // Pull requests may have been opened or closed during the build, so the history is read again.
  services.admitter.forgetHistory(destination.repo)
  const admission = await services.admitter.admit({ work: stamp, destination, selfPicked })
  if (isHalted(admission)) return admission
  const published =
    destination.kind === 'new-pull'
      ? await toNewPull(proposal, destination, admission, services)
      : await toExistingPull(proposal, destination, admission, services)
  if (isHalted(published)) return published
  return { ...published, ...gistOf(proposal) }
}

type Pushed = Pick<Published, 'kind' | 'pull' | 'sha' | 'warnings'>

async function toNewPull(
  proposal: Proposal,
  { repo, label }: NewPullDestination,
  admission: Admission,
  { github, admitter, settings }: PublishServices,
): Promise<Pushed | Halted> {
  const { branch } = admission
  const history = await admitter.history(repo, proposal.stamp.mode, label)
  const repeated = proposal.openEnded && settledByTitle(history, proposal.title)
  if (repeated) return repeated
  admitter.forgetHistory(repo)
  const commit = commitOf(proposal, settings)
  if (!commit && !admission.stranded) return halt('covered', `${branch} is gone.`)
  const headRepo = admission.headRepo ?? (await createFork(github, admission.repo.name))
  const store = headRepo === admission.repo.name ? storeCommit : storeCommitInFork
  const sha = commit && (await store(github, headRepo, commit))
  if (sha && !(await createBranch(github, headRepo, branch, sha))) {
    return halt('covered', `Another run pushed ${branch} first.`)
  }
  const opened = await openPullFor(github, { ...admission, headRepo }, proposal, label, settings)
  return isHalted(opened) ? opened : { kind: 'opened', ...opened, sha }
}

async function toExistingPull(
  proposal: Proposal,
  { number, sha: head, merging }: ExistingPullDestination,
  { repo, branch, headRepo = repo.name, pull: before }: Admission,
  { github, settings }: PublishServices,
): Promise<Pushed | Halted> {
  const commit = commitOf(proposal, settings)
  // A merge's tree is sent as changes to the base's, so a workflow that the base changed is not written by us.
  const parents = merging ? [head, merging] : undefined
  const sha = commit && (await storeCommit(github, headRepo, { ...commit, parents }))
  // The description needs this. It is read before the push, so that if the read fails, nothing has been pushed.
  const comparison = sha && before?.stamp && (await compare(github, repo.name, before.base, sha))
  if (!sha || !(await advanceBranch(github, headRepo, branch, sha))) {
    return halt('blocked', `${branch} has moved, so nothing was pushed.`)
  }
  const pull = { repo: repo.name, number, url: `${repo.url}/pull/${number}`, state: 'open', branch } as const
  const warnings: Problem[] = []
  if (comparison) {
    await describeHead(github, before, comparison, proposal).catch((error) => {
      warnings.push(
        new Problem(`The description of the pull request is out of date. ${messageOf(error)}`, { cause: error }),
      )
    })
  }
  return { kind: 'updated', pull, sha, warnings }
}

function commitOf(proposal: Proposal, { signoff }: BuildSettings): NewCommit | undefined {
  const { change, title, commitTitle = title, body, stamp } = proposal
  return change && { ...change, signoff, message: commitMessage({ ...body, title: commitTitle }, stamp) }
}
