import type { Checkout } from './checkout.js'
import { changesBetween, type Diff, type FileChange } from './diff.js'

const IDENTITY = ['-c', 'user.name=merge', '-c', 'user.email=merge@localhost']

/** A line that opens or closes a conflict which `mergeOnto` left. */
export const CONFLICT_MARKER = /^(?:<{7,} base-branch|>{7,} pull-request)\b/m

/** A pull request's change, put on top of the checked-out base. Files that conflict hold markers. */
export interface Merge extends Diff {
  conflicts: string[]
  /** git's own sentence about each conflict. Some kinds, such as a file that one side deleted, leave no marker. */
  explanations: string[]
  /** What the pull request changes, as against the commit where it left the base. */
  own: FileChange[]
}

/** It needs git 2.38, and leaves the work tree alone. `mergeBase` is the last commit that the two have in common. */
export async function mergeOnto(base: Checkout, head: string, mergeBase: string): Promise<Merge> {
  await Promise.all([base.fetch(head), base.fetch(mergeBase)])
  // A shallow clone lacks the history to find the merge base. So three stand-in commits are made: a copy of the merge
  // base, with copies of the base and the head as its children.
  const copyOf = async (sha: string, ...parent: string[]): Promise<string> =>
    (await base.git([...IDENTITY, 'commit-tree', '-m', sha, ...parent, `${sha}^{tree}`])).trim()
  const root = await copyOf(mergeBase)
  await base.git(['update-ref', 'refs/heads/base-branch', await copyOf(base.sha, '-p', root)])
  await base.git(['update-ref', 'refs/heads/pull-request', await copyOf(head, '-p', root)])
  const command = ['merge-tree', '--write-tree', '--name-only', 'base-branch', 'pull-request']
  const output = await base.git(['-c', 'merge.conflictStyle=diff3', ...command], { allow: [1] })
  const [list = '', messages = ''] = output.trim().split('\n\n')
  const [tree = '', ...conflicts] = list.split('\n')
  return {
    tree,
    files: await changesBetween(base, base.sha, tree),
    conflicts,
    explanations: messages.split('\n').filter((line) => line.startsWith('CONFLICT')),
    own: await changesBetween(base, mergeBase, head),
  }
}
