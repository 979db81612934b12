import type { Run, World } from '../../__tests__/stand-ins/index.js'
import { applyEdits, type Case } from './cases.js'

/** The line that a claim is made on: in the pull request's head, or in the base if the pull request removes it. */
export function placeOf({ project, on: [path, code] }: Case) {
  const head = applyEdits(project.files, project.pull.edits)[path]
  const side = head.includes(code) ? 'RIGHT' : 'LEFT'
  const [before, ...rest] = (side === 'RIGHT' ? head : project.files[path]).split(code)
  if (rest.length !== 1) throw new Error(`${path} must hold ${JSON.stringify(code)} exactly once.`)
  return { path, line: before.split('\n').length, side }
}

export function openPull({ project: { files, pull } }: Case, world: World) {
  return world.repo.addPull({
    title: pull.title,
    body: pull.body,
    author: 'maintainer',
    files: applyEdits(files, pull.edits),
  })
}

/** How a review claim is put to pr-feedback, and what is read from the run. */
export const claimCase = {
  stage(item: Case, world: World) {
    const pull = openPull(item, world)
    pull.thread({ ...placeOf(item), author: 'review-bot[bot]', body: item.claim })
    return { inputs: { mode: 'pr-feedback', 'pull-request': pull.number, 'allowed-bots': 'review-bot[bot]' } }
  },

  /** The model may split a comment into several claims. If it confirms any, the author is sent to fix something. */
  verdicts({ result }: Run, { expect }: Case): string[] {
    const given = result.items.map(({ verdict, priority, other_fault: other }) =>
      other ? 'other-fault' : verdict === 'confirmed' && priority === 'Nit' ? 'cosmetic' : verdict,
    )
    const answer = ['confirmed', 'cosmetic', 'unclear', 'latent', 'refuted'].find((verdict) => given.includes(verdict))
    // A line may have faults that the case is not about, so one that nobody raised counts only where the label asks.
    const found = given.includes('other-fault') && expect[0].includes('other-fault') ? ['other-fault'] : []
    return [answer ?? 'no-verdict', ...found]
  },

  faults: ({ errors }: Run): string[] => errors.map(({ message }) => message),
}
