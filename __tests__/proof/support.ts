import { ANNOUNCEMENT, approvedIssue, featureWorld } from '../feature/support.js'
import { call, calls } from '../stand-ins/model/index.js'
import { finish, QUICK_COMMANDS, SAMPLE_FILES } from '../support/sample.js'

export const write = (path, content) => ['write', { path, content }]

/**
 * Builds an issue with a model that makes `edits` and hands them in. If they come back it gives up, or with `insist`
 * hands them in again. `told` is what it was told then.
 */
export async function build(edits, { files = {}, inputs = {}, handIn = {}, insist = false, ...options } = {}) {
  const paths = [...new Set(edits.flatMap(([, { path }]) => path ?? []))]
  const done = finish(paths, { extra: ANNOUNCEMENT, ...handIn })
  const script = ({ turn }) => {
    if (turn === 1) return calls([...edits, done])
    return insist ? done : call('finish', { outcome: 'nothing-to-do', summary: 'Given up.' })
  }
  const world = await featureWorld({
    ...options,
    repo: { files: { ...SAMPLE_FILES, ...files } },
    script,
    inputs: { ...QUICK_COMMANDS, ...inputs },
  })
  approvedIssue(world.repo)
  const run = await world.run()
  const [result] = run.result.repos
  const told = run.modelCalls.findLast(({ tools }) => tools.includes('finish'))?.toolResults.at(-1)?.text
  return { world, run, result, told, pull: world.repo.pulls[0] }
}
