import { messageOf } from '../../core/errors.js'
import { repoParts } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { isBadToken } from '../../github/client/errors.js'
import {
  advanceBranch,
  createBranch,
  type NewCommit,
  storeCommit,
  storeCommitInFork,
} from '../../github/git/commits.js'
import { readItemStatus } from '../../github/issues/issues.js'
import {
  addLabels,
  ensureLabel,
  openPull,
  type PullLink,
  refusedAsDraft,
  refusedAsEmpty,
  requestReviewers,
} from '../../github/pulls/write.js'
import { createFork } from '../../github/repos/repos.js'
import type { Checkout } from '../../workspace/checkout.js'
import { ABSENT, type Diff } from '../../workspace/diff.js'
import type { Admission, NewPullAdmission } from '../admit/admit.js'
import { type Halted, halt, type Published } from '../outcome.js'
import type { BuildSettings, NewPullDestination } from '../request.js'
import { type PullContent, pullBody } from './pull-body.js'

const LABEL_COLOR = '5319e7'

/** The commit is made from git's copy of what was inspected, never from the work tree. */
export async function commitOf(checkout: Checkout, diff: Diff, message: string): Promise<NewCommit> {
  const files = await Promise.all(
    diff.files.map(async ({ path, mode, oldMode, blob }) =>
      mode === ABSENT
        ? { path, mode: oldMode, content: undefined }
        : { path, mode, content: await checkout.gitBytes(['cat-file', 'blob', blob]) },
    ),
  )
  const parentTree = (await checkout.git(['rev-parse', `${checkout.sha}^{tree}`])).trim()
  return { message, parent: checkout.sha, parentTree, tree: diff.tree, files }
}

export async function pushNewBranch(
  github: GitHub,
  { repo, branch, ...admission }: Admission,
  commit: NewCommit,
): Promise<{ headRepo: string; sha: string } | Halted> {
  const headRepo = admission.headRepo ?? (await createFork(github, repo.name))
  const sha = await (headRepo === repo.name ? storeCommit : storeCommitInFork)(github, headRepo, commit)
  const won = await createBranch(github, headRepo, branch, sha)
  return won ? { headRepo, sha } : halt('covered', `Another run pushed ${branch} first.`)
}

export async function pushToPull(
  github: GitHub,
  admission: Admission,
  commit: NewCommit,
): Promise<{ sha: string } | Halted> {
  const headRepo = admission.headRepo ?? admission.repo.name
  const sha = await storeCommit(github, headRepo, commit)
  const moved = await advanceBranch(github, headRepo, admission.branch, sha)
  return moved ? { sha } : halt('blocked', `${admission.branch} has moved, so nothing was pushed.`)
}

/** Opens the pull request for a branch that is on GitHub. If that fails the branch stays, for the next run. */
export async function openPullFor(
  github: GitHub,
  { repo, branch, baseBranch: base, headRepo = repo.name }: NewPullAdmission,
  content: PullContent,
  destination: NewPullDestination,
  settings: BuildSettings,
): Promise<Published | Halted> {
  const { title, stamp } = content
  const warnings: string[] = []
  let pull: PullLink & { raced: boolean }
  try {
    const issueLine =
      stamp.issue === undefined ? undefined : await issueLineFor(github, repo.name, stamp.issue, warnings)
    const open = (draft: boolean, draftRefused: boolean): ReturnType<typeof openPull> => {
      const body = pullBody(content, destination, { issueLine, draftRefused, correlationId: settings.correlationId })
      return openPull(github, { repo: repo.name, headRepo, branch, base, title, body, draft })
    }
    pull = await open(settings.draft || stamp.proof === 'none' || stamp.proof === 'base-red', false).catch((error) => {
      if (refusedAsDraft(error)) return open(false, true)
      throw error
    })
  } catch (error) {
    if (refusedAsEmpty(error)) return halt('covered', `${base} has the commit on ${branch} already.`)
    const head = headRepo === repo.name ? branch : `${repoParts(headRepo).owner}:${branch}`
    const compareUrl = `${repo.url}/compare/${base}...${head}`
    const reason = `The change is on ${branch}, but its pull request was not opened. ${messageOf(error)} The next run will open it without rebuilding, or open it yourself: ${compareUrl}`
    return halt('pull-refused', reason, { compareUrl, error })
  }
  const { raced, ...link } = pull
  if (raced)
    return halt('covered', `Another run opened pull request ${pull.number} first.`, {
      pull: { ...link, state: 'open' },
    })
  // An outsider may neither label nor ask for reviews.
  if (headRepo === repo.name) warnings.push(...(await addLabelsAndReviewers(github, link, destination.label, settings)))
  return { kind: 'opened', pull: link, title, proof: stamp.proof, warnings }
}

async function issueLineFor(github: GitHub, repo: string, issue: number, warnings: string[]): Promise<string> {
  const { kind, open } = await readItemStatus(github, repo, issue)
  if (kind === 'issue' && open) return `Closes #${issue}`
  const state = { issue: 'closed', 'pull-request': 'a pull request', missing: 'missing' }[kind]
  warnings.push(`The pull request does not close ${repo}#${issue}, which is ${state}.`)
  return `Relates to #${issue}, which is ${state}.`
}

/** The pull request stands without these, so a failure is a warning. Our own label is not worth even that. */
async function addLabelsAndReviewers(
  github: GitHub,
  pull: PullLink,
  label: string,
  { labels, reviewers }: BuildSettings,
): Promise<string[]> {
  const warnings: string[] = []
  await ensureLabel(github, pull.repo, label, LABEL_COLOR).catch(() => {})
  await addLabels(github, pull, [label, ...labels]).catch((error) => {
    const warning = `The pull request could not be labelled. ${messageOf(error)}`
    if (labels.length > 0 || isBadToken(error)) warnings.push(warning)
    else github.options.log.info(warning)
  })
  if (reviewers.length === 0) return warnings
  await requestReviewers(github, pull, reviewers).catch((error) => {
    warnings.push(`The reviewers could not be asked. ${messageOf(error)}`)
  })
  return warnings
}
