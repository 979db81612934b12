import { BASIC_VARIABLES, type Host, pick } from './host.js'
import { runProgram } from './programs.js'

/** Whether a file in the job's workspace is just as the commit that the workflow runs on has it. */
export async function isCommitted(workspace: string, path: string, env: Host['env']): Promise<boolean> {
  // In a container job another user owns the checkout, and git would refuse to read it.
  const git = async (...args: string[]): Promise<string> =>
    String(
      await runProgram('git', ['-C', workspace, '-c', 'safe.directory=*', ...args], {
        env: pick(env, BASIC_VARIABLES),
      }),
    )
  return Promise.all([git('rev-parse', `${env.GITHUB_SHA}:${path}`), git('hash-object', '--', path)]).then(
    ([committed, present]) => committed === present,
    () => false,
  )
}
