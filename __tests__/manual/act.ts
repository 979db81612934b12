import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { scratchFolder } from '../access/setup.js'
import { writeFiles } from '../stand-ins/runner-folders.js'
import type { World } from '../support/world.js'
import { ACTION, jobOf, permissionsOf, readExample } from './workflows.js'

const TOOLS = resolve('.tools/bin')

const appAction = (token: string) => ({
  'app/action.yml': 'name: App token\ndescription: A stand-in\nruns: { using: node24, main: index.js }\n',
  'app/index.js': `require('node:fs').appendFileSync(process.env.GITHUB_OUTPUT, 'token=${token}\\n')`,
})

const flags = (flag: string, values: object) => Object.entries(values).flatMap((pair) => [flag, pair.join('=')])

/** Runs an example as it is, in an empty folder, with tokens that have only the permissions that it asks for. */
export async function act(
  world: World,
  example: string,
  event: string,
  { payload = {}, vars = {}, secrets = {} } = {},
) {
  if (!existsSync(join(TOOLS, 'act'))) throw new Error('These tests need the tools that .ci/run installs.')
  const { github, repo, model, cache } = world
  const { permissions, steps } = jobOf(example)
  const folder = scratchFolder()
  for (const path of ['action.yml', 'dist']) cpSync(path, join(folder, 'action', path), { recursive: true })
  writeFiles(folder, {
    [`repo/.github/workflows/${example}`]: readExample(example),
    'event.json': JSON.stringify({ sender: { login: 'maintainer' }, ...payload }),
    ...appAction(github.addToken({ kind: 'app', permissions: permissionsOf(example) })),
  })
  const folders = { [ACTION]: 'action', 'actions/create-github-app-token@v3.4.0': 'app' }
  const unmapped = steps.find(({ uses }) => uses && !folders[uses])
  if (unmapped) throw new Error(`${unmapped.uses} has no local stand-in, so act would fetch it.`)

  const args = [
    ...[event, '--json', '--eventpath', join(folder, 'event.json')],
    ...['-P', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-'],
    ...['--cache-server-addr', '127.0.0.1', '--artifact-server-addr', '127.0.0.1'],
    ...Object.entries(folders).flatMap(([uses, name]) => ['--local-repository', `${uses}=${join(folder, name)}`]),
    ...flags('--var', vars),
    ...flags('--secret', {
      GITHUB_TOKEN: github.addToken({ permissions, repos: [repo.fullName] }),
      ANTHROPIC_API_KEY: model.apiKey,
      ...secrets,
    }),
    ...flags('--env', {
      GITHUB_REPOSITORY: repo.fullName,
      GITHUB_SERVER_URL: github.serverUrl,
      GITHUB_API_URL: github.apiUrl,
      GITHUB_GRAPHQL_URL: github.graphqlUrl,
      ...model.env,
      ...cache.env('v1'),
    }),
  ]
  // A self-hosted job takes its Node from PATH.
  const env = { PATH: TOOLS + delimiter + process.env.PATH, HOME: folder, ACT_DISABLE_VERSION_CHECK: '1' }
  const child = spawn(join(TOOLS, 'act'), args, { cwd: join(folder, 'repo'), env, stdio: ['ignore', 'pipe', 'pipe'] })
  const [stdout, stderr, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  const lines = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []))
  const printedBy = (step: string) =>
    lines.flatMap((line) => (line.step === step && (line.raw_output || line.command) ? line.msg : [])).join('')
  const log = lines.map(({ msg }) => msg.trimEnd()).join('\n')
  if (exitCode !== 0) throw new Error(`act exited with ${exitCode}:\n${log}\n${stderr}`)
  return { log, printedBy, statuses: [...log.matchAll(/^Status: (.*)$/gm)].map(([, status]) => status) }
}
