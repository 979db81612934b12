import type { Run, World } from '../../__tests__/stand-ins/index.js'
import { applyEdits, type Case } from './cases.js'

/** The line of the pull request's head that a claim is made on. */
export function placeOf({ project, on: [path, code] }: Case) {
  const [before, ...rest] = applyEdits(project.files, project.pull.edits)[path].split(code)
  if (rest.length !== 1) throw new Error(`${path} must hold ${JSON.stringify(code)} exactly once.`)
  return { path, line: before.split('\n').length }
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
  verdicts({ result }: Run): string[] {
    const given = result.items.map(({ verdict }) => verdict)
    return [['confirmed', 'unclear', 'refuted'].find((verdict) => given.includes(verdict)) ?? 'no-verdict']
  },

  faults: ({ errors }: Run): string[] => errors.map(({ message }) => message),
}
