import { lstat, writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { stringsIn } from '../../core/json.js'
import { clip } from '../../core/text/text.js'
import type { Claim } from '../../proof/decide.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Diff } from '../../workspace/diff.js'
import { patchOf } from '../../workspace/diff.js'
import { locate } from '../../workspace/files.js'
import type { Halted } from '../outcome.js'
import { halt, isHalted } from '../outcome.js'
import { inspect } from '../policy/inspect.js'
import type { WriteUp } from '../proposal.js'
import type { BuildJob } from './job.js'
import type { HandIn } from './prompt.js'

/** A change that the diff rules allow, with a complete account of it. */
export interface InspectedHandIn {
  diff: Diff
  writeUp: WriteUp
  caveats: string[]
  caution: string | undefined
  claim: Omit<Claim, 'files'>
  /** The builder's reasons for having no test that shows the change, and for removing old ones. */
  excuses: { test: string; loss: string }
  /** Written as soon as the diff rules allow it, so that the work outlives whatever happens next. */
  patchFile: string
}

export async function inspectHandIn(job: BuildJob, handIn: HandIn): Promise<InspectedHandIn | Halted> {
  const { request, bench, policy, confidential, model } = job
  const wording = stringsIn(handIn).join('\n')
  const inspected = await inspect(bench.checkout, { policy, secrets: model.secrets, confidential, wording })
  if (isHalted(inspected)) return inspected
  const { diff, flags, hasTests } = inspected
  const { title = '', summary, changes = [], template = [], extra, no_test_reason: noTestReason } = handIn
  const type = request.type ?? handIn.type ?? 'feat'
  const mustReproduce = request.reproduce ?? type === 'fix'
  const patchFile = await savePatch(job, diff)
  const paths = diff.files.map(({ path }) => path)
  const unlisted = paths.filter((path) => !changes.some((change) => change.path.replace(/^\.\//, '') === path))
  const made = changes.filter(({ path }) => paths.includes(path.replace(/^\.\//, '')))
  const ignored = await ignoredAmong(
    bench.checkout,
    changes.map(({ path }) => path),
    paths,
  )
  const untested = mustReproduce && bench.plan.commands.tests.length > 0 && !hasTests
  const gaps = [
    !title.trim() && 'It has no title.',
    request.extra && extra === undefined && 'It has no extra.',
    // Running tests in the shell can leave files behind, and only the model knows which ones it meant.
    unlisted.length > 0 &&
      `These files differ but are not in changes: ${unlisted.join(', ')}. List them, or undo them.`,
    ignored.length > 0 &&
      `These files are in changes, but git ignores them, so they cannot be committed: ${ignored.join(', ')}.`,
    untested && !noTestReason && 'A fix needs a test that fails without it, or a no_test_reason.',
  ].filter(Boolean)
  if (gaps.length > 0) return halt('refused', `The hand-in is incomplete. ${gaps.join(' ')}`, { patchFile })
  const excuses = { test: clip(noTestReason ?? '', 500), loss: clip(handIn.removed_tests_reason ?? '', 500) }
  return {
    diff,
    writeUp: { type, title, summary: clip(summary, 2000), changes: made, template, extra },
    caveats: flags,
    caution: handIn.caution?.trim() ? clip(handIn.caution, 500) : undefined,
    claim: { isFix: type === 'fix', mustReproduce, excusesTest: excuses.test !== '', excusesLoss: excuses.loss !== '' },
    excuses,
    patchFile,
  }
}

async function savePatch({ bench, outputFolder }: BuildJob, diff: Diff): Promise<string> {
  const patchFile = join(outputFolder, `change-${diff.tree.slice(0, 12)}.patch`)
  await writeFile(patchFile, await patchOf(bench.checkout, diff))
  return patchFile
}

/** The listed files that are in the work tree, and yet neither in the diff nor in the repo. */
async function ignoredAmong(checkout: Checkout, listed: string[], changed: string[]): Promise<string[]> {
  const known = new Set([...changed, ...(await checkout.files())])
  const others = listed.map((path) => posix.normalize(path)).filter((path) => !known.has(path))
  const isFile = async (path: string): Promise<boolean> =>
    (await lstat((await locate(checkout.tree, path)).absolute)).isFile()
  const found = await Promise.all(others.map((path) => isFile(path).catch(() => false)))
  return others.filter((_, index) => found[index])
}
