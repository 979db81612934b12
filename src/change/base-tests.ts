import type { TestResult } from '../proof/results/test-result.js'
import type { Checkout } from '../workspace/checkout.js'
import type { Proposal } from './proposal.js'

/**
 * Finds which of the tests that a new commit rewrites are on the base branch. The description warns only of those: a
 * test that the pull request itself added earlier is not an "existing test" to its reviewer.
 */
export async function withChangedOnBase(proposal: Proposal, head: Checkout, baseSha: string): Promise<Proposal> {
  const tests = proposal.body.evidence?.changedExpectations ?? []
  if (tests.length === 0) return proposal
  const textAt = async (sha: string, paths: string[]): Promise<string> => {
    const present = (await head.files(sha)).filter((path) => paths.includes(path))
    return (await Promise.all(present.map((path) => head.show(sha, path)))).join('\n')
  }
  const changedOnBase: TestResult[] = []
  for (const test of tests) {
    // Some runners name no files.
    const paths = test.file ? [test.file] : (proposal.change?.files.map(({ path }) => path) ?? [])
    if (!wasAdded(test.name, await textAt(baseSha, paths), await textAt(head.sha, paths))) changedOnBase.push(test)
  }
  return { ...proposal, body: { ...proposal.body, changedOnBase } }
}

/**
 * Whether the pull request added a test, going by its file's text on the base and on the head. A name that is built at
 * run time is in neither, so it counts as an old test and the warning stays.
 */
export function wasAdded(name: string, onBase: string, onHead: string): boolean {
  if (onHead && !onBase) return true
  // `suite > name[param]` becomes `name`.
  const own = name.replace(/^.* > |\[.*\]$/g, '')
  return onHead.includes(own) && !onBase.includes(own)
}
