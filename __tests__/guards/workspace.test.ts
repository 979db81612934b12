import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { featureWorld } from '../feature/support.js'
import { problems } from '../feedback-builder/setup.js'
import { calls, inTurn } from '../stand-ins/model/index.js'
import { finish, SAMPLE_FILES } from '../support/sample.js'
import { GIVE_UP, lastAnswers, shell } from './support.js'

const inputs = { target: 'build:Add notes' }

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'guards-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content, { mode: 0o755 })
  }
  return folder
}

const pathWith = (...folders: string[]) => [...folders, process.env.PATH].join(delimiter)

test.each([
  ['without a submodule', 'rmdir vendor/lib', 'vendor/lib is a submodule'],
  ["with a pipe in a file's place", 'rm README.md; mkfifo README.md', 'README.md is not an ordinary file'],
])('a tree %s goes back to the model', async (_, command, reason) => {
  const world = await featureWorld({
    repo: { files: { ...SAMPLE_FILES, 'vendor/lib': { submodule: 'a'.repeat(40) } } },
    script: inTurn(calls([shell(command)]), finish(), GIVE_UP),
  })
  expect(lastAnswers(await world.run(inputs))[0]).toContain(reason)
})

test('a pipe is not read, as that would never end', { timeout: 30_000 }, async () => {
  const world = await featureWorld({
    script: inTurn(calls([shell('mkfifo pipe'), ['read', { path: 'pipe' }]]), GIVE_UP),
  })
  const { child, finished } = world.start(inputs)
  onTestFinished(() => void child.kill('SIGKILL'))
  expect(lastAnswers(await finished)[1]).toContain('pipe is not a file')
})

test("sandbox-env cannot let in one of the step's credentials under another name", async () => {
  const world = await featureWorld()
  const run = await world.run({ ...inputs, 'sandbox-env': 'REGISTRY_AUTH' }, { env: { REGISTRY_AUTH: world.token } })
  expect(run.modelCalls).toHaveLength(0)
  expect(problems(run)).toContain("REGISTRY_AUTH, which holds one of this step's credentials")
})

test("a folder on PATH shows a toolchain, but not the credentials beside it or the job's own files", async () => {
  const toolchain = folderWith({ 'bin/tool': 'the tool\n', 'credentials.toml': 'beside the tool\n' })
  const root = folderWith({})
  const scripts = join(root, 'work/api/api/scripts')
  const command = `cat ${toolchain}/bin/tool ${toolchain}/credentials.toml ${scripts}/deploy 2>/dev/null; true`
  const world = await featureWorld({ script: inTurn(calls([shell(command)]), GIVE_UP) })
  const run = await world.run(inputs, {
    root,
    workspaceFiles: { 'scripts/deploy': 'in the checkout\n' },
    env: { PATH: pathWith(join(toolchain, 'bin'), scripts) },
  })
  expect(join(run.dirs.workspace, 'scripts')).toBe(scripts)
  expect(lastAnswers(run)).toEqual(['the tool\n[exit code 0]'])
})

test('a sandbox that starts but keeps the network fails its self-test', async () => {
  const bin = folderWith({
    bwrap: `#!/bin/sh\nsed -z '/^--unshare-net$/d' | PATH='${process.env.PATH}' bwrap "$@"\n`,
    sudo: '#!/bin/sh\nexit 1\n',
  })
  const run = await (await featureWorld()).run(inputs, { env: { PATH: pathWith(bin) } })
  expect(run.modelCalls).toHaveLength(0)
  expect(problems(run)).toContain('its self-test ended with exit code 1')
})
