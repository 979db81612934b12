import { blocks } from '../../core/text/markdown.js'
import { headAndTail } from '../../core/text/text.js'
import { compare } from '../../github/git/compare.js'
import type { PullDetails } from '../../github/pulls/read.js'
import { COMMIT_TYPES, type CommitType, splitTitle } from '../../record/commit-message.js'
import { FOLLOW_UPS } from '../../record/stamp.js'
import type { Checkout } from '../../workspace/checkout.js'
import { type Merge, mergeOnto } from '../../workspace/merge.js'
import { type Halted, halt, isHalted } from '../outcome.js'
import { MAX_FILES } from '../policy/inspect.js'
import type { Proposal } from '../proposal.js'
import type { ChangeRequest } from '../request.js'
import type { UpkeepServices } from './services.js'

const CONFLICTS_SHOWN = 8

const INSTRUCTION = `An open pull request no longer merges into its base branch. Your work tree is the latest base with the pull request's change put on top, and the untrusted block says where the two conflict. A conflict runs from "<<<<<<< base-branch" through the old text after "|||||||" to ">>>>>>> pull-request".

Resolve each so that what the base now does is kept, and the pull request still does what it set out to do. Adapt its other code and its tests if the base has changed what they rely on. Change nothing else.

Your change is the whole pull request, and is checked against the base: so in changes list every file that differs from the base, with what the pull request does to it. In summary say how you resolved the conflicts. If the base already does all that the pull request did, finish with nothing-to-do. If the two want opposite things, finish with needs-info.`

/** A pull request put on top of the latest commit of its base. */
export interface TriedMerge extends Merge {
  base: Checkout
  /** The type in its first commit's title, such as `fix`. A fix is held to stricter proof than a feature. */
  type: CommitType | undefined
}

export async function tryMerge(pull: PullDetails, { github, checkouts }: UpkeepServices): Promise<TriedMerge> {
  const { baseTip, mergeBase, commits } = await compare(github, pull.repo, pull.base, pull.sha)
  const base = await checkouts.open(pull.repo, baseTip)
  const type = COMMIT_TYPES.find((name) => splitTitle(commits[0]?.message ?? '').prefix.startsWith(name))
  return { ...(await mergeOnto(base, pull.sha, mergeBase)), base, type }
}

/**
 * The build starts from the base, so the rules and the proof see the pull request's own change and nothing that the base
 * brought. `keys` name the commit.
 */
export async function mergeRequest(
  pull: PullDetails,
  merge: TriedMerge,
  { mode, keys }: { mode: string; keys: string[] },
  { pipeline, secrets }: UpkeepServices,
): Promise<ChangeRequest | Halted> {
  const paths = merge.files.map(({ path }) => path)
  // What the rules would refuse at the end is not worth paying for.
  const objection =
    paths.length > MAX_FILES ? `It has over ${MAX_FILES} files.` : await pipeline.objectionTo(merge.base, paths)
  if (objection) return halt('refused', `This conflict needs a person. ${objection}`)
  const cited = await Promise.all(merge.conflicts.slice(0, CONFLICTS_SHOWN).map((path) => markersIn(merge, path)))
  return {
    work: { mode, name: 'merge', kind: FOLLOW_UPS.merge, keys },
    destination: {
      kind: 'existing-pull',
      repo: pull.repo,
      number: pull.number,
      sha: pull.sha,
      merging: merge.base.sha,
    },
    startTree: merge.tree,
    instruction: INSTRUCTION,
    evidence: secrets.cleanPlain(
      blocks([
        headAndTail(merge.explanations.join('\n'), 4000) || 'git merged it without a conflict, though GitHub cannot.',
        `The files that differ from the base: ${paths.join(', ')}`,
      ]),
    ),
    cited: cited.flat(),
    selfPicked: false,
    type: merge.type,
    // A test that showed the fault before must show it still.
    reproduce: pull.stamp?.proof === 'red-green',
  }
}

/** Gives the commit git's usual title for a merge, which commitlint ignores. */
export function titledAsMerge(result: Proposal | Halted, { base, branch }: PullDetails): Proposal | Halted {
  return isHalted(result) ? result : { ...result, title: `Merge branch '${base}' into ${branch}` }
}

async function markersIn({ base, tree }: TriedMerge, path: string): Promise<NonNullable<ChangeRequest['cited']>> {
  const grep = ['--literal-pathspecs', 'grep', '-h', '-n', '^<<<<<<< ', tree, '--', path]
  const found = await base.git(grep, { allow: [1] })
  return [...found.matchAll(/^\d+/gm)].map(([line]) => ({ path, line: Number(line) }))
}
