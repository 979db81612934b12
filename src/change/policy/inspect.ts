import { sum } from '../../core/collections.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import type { Passages } from '../../core/text/passages.js'
import { count } from '../../core/text/text.js'
import { bringsTests, weakenedTests } from '../../proof/test-files.js'
import { type Checkout, SYMLINK } from '../../workspace/checkout.js'
import {
  type Diff,
  editsOf,
  type FileChange,
  lfsPaths,
  linesChanged,
  SUBMODULE,
  snapshot,
  Uncommittable,
} from '../../workspace/diff.js'
import { CONFLICT_MARKER } from '../../workspace/merge.js'
import { type Halted, halt } from '../outcome.js'
import type { PathPolicy } from './path-policy.js'
import { privateTextIn } from './private-text.js'
import { holdsSecret } from './secret-scan.js'

export const MAX_FILES = 50
export const MAX_LINES = 2000

export interface Inspected {
  diff: Diff
  /** What a reviewer should know about, though it is allowed. */
  flags: string[]
  hasTests: boolean
}

interface Inspection {
  policy: PathPolicy
  secrets: Secrets
  confidential: Passages
  /** The model's words that will be published beside the patch. */
  wording: string
}

/** Freezes the work tree's change and applies the diff policy. A change is refused whole, never rewritten. */
export async function inspect(checkout: Checkout, inspection: Inspection): Promise<Inspected | Halted> {
  const { policy, secrets, confidential, wording } = inspection
  const refuse = (objections: string[]): Halted => halt('refused', `The change was refused. ${objections.join(' ')}`)
  const diff = await snapshot(checkout, MAX_FILES).catch((error) => {
    if (error instanceof Uncommittable) return error
    throw error
  })
  if (diff instanceof Uncommittable) return refuse([diff.message])
  if (diff.files.length === 0) return refuse(['It is empty. Files that git ignores do not count.'])
  const paths = diff.files.map(({ path }) => path)
  // This is checked first, as the other objections would print the file's name.
  if (holdsSecret(paths.join('\n'), secrets)) return refuse(["A file's name holds what looks like a secret."])
  const [lines, lfs] = await Promise.all([linesChanged(checkout, diff), lfsPaths(checkout, paths)])
  const objections = [
    ...diff.files.flatMap((file) => policy(file.path) ?? objectionToKind(file) ?? []),
    ...lfs.map((path) => `${path} is stored in Git LFS, which this action cannot write to.`),
    ...(lines > MAX_LINES ? [`It changes ${count(lines, 'line')}, and the limit is ${count(MAX_LINES, 'line')}.`] : []),
  ]
  if (objections.length > 0) return refuse(objections)

  const edits = await editsOf(checkout, diff, MAX_LINES)
  // git counts no line of a file that it takes for binary, and one NUL in a comment is enough for that.
  if (sum(edits.map(({ added }) => (added ? added.split('\n').length : 0))) > MAX_LINES) {
    return refuse([`With its binary files it is too long, as the limit is ${count(MAX_LINES, 'line')}.`])
  }
  for (const { path, added, removed } of edits) {
    if (holdsSecret(added, secrets, removed)) objections.push(`${path} adds what looks like a secret.`)
    if (CONFLICT_MARKER.test(added)) objections.push(`${path} still has conflict markers.`)
    const repeated = await privateTextIn(`${path}\n${added}`, confidential, checkout)
    if (repeated) objections.push(`${path} ${repeated}`)
  }
  const repeated = await privateTextIn(wording, confidential, checkout)
  if (repeated) objections.push(`The description ${repeated}`)
  if (objections.length > 0) return refuse(objections)
  const unseen = edits.filter(({ added }) => added.includes('\0'))
  const flags = unseen.map(({ path }) => `\`${path}\` is binary, so the diff does not show what is in it.`)
  return { diff, flags: [...weakenedTests(edits), ...flags], hasTests: edits.some(bringsTests) }
}

function objectionToKind({ path, mode, oldMode }: FileChange): string | undefined {
  if (mode === SYMLINK) return `${path} is a symlink, and those cannot be added or changed.`
  if (mode === SUBMODULE || oldMode === SUBMODULE) return `${path} is a submodule, and those cannot be changed.`
  return undefined
}
