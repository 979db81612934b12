import type { TestResult } from '../proof/results/test-result.js'
import type { Checkout } from '../workspace/checkout.js'
import type { Proposal } from './proposal.js'

/** A pull request's description compares it with its base, so it must not call the pull request's own tests existing ones. */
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

/** Going by its file on each side. A name that is made at run time is in neither, and then the warning stays. */
export function wasAdded(name: string, onBase: string, onHead: string): boolean {
  if (onHead && !onBase) return true
  // Less its suites and its parameters.
  const own = name.replace(/^.* > |\[.*\]$/g, '')
  return onHead.includes(own) && !onBase.includes(own)
}
