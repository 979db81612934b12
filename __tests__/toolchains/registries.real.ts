// A fix that needs the next version of a private package, with each package manager for real.
import { execFile } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { reinstallWithUv } from '../../src/proof/toolchains/python-reinstall.js'
import { ANNOUNCEMENT, approvedIssue } from '../feature/support.js'
import { write } from '../proof/support.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { byRole, finish } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'
import { privateRegistry, TOKEN } from './private-registry.js'
import { tool } from './sample.js'

const PATH = `${process.env.PATH}:${tool('conda/bin')}`

/** Runs a script among these files, and gives the folder. */
async function runAmong(files: object, script: string, env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'registries-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text)
  const { stdout } = await promisify(execFile)('bash', ['-c', script], { cwd, env: { PATH, HOME: cwd, ...env } })
  return { cwd, stdout }
}

const NODE = {
  manifest: 'package.json',
  asking: (size) =>
    JSON.stringify({
      packageManager: 'pnpm@10.18.0',
      scripts: { test: 'node --test' },
      dependencies: { '@acme/size': `${size}.0.0` },
    }),
  oldTest: { 'old.test.js': "require('node:test')('loads', () => { require('@acme/size') })" },
  newTest: ['new.test.js', "require('node:test')('size', () => require('assert').equal(require('@acme/size'), 2))"],
}
const unittest = (body) => `import unittest, acme_size\nclass Size(unittest.TestCase):\n  def test_size(self): ${body}`
const PIP = {
  manifest: 'requirements.txt',
  asking: (size) => `acme-size==${size}.0.0`,
  oldTest: { 'test_old.py': unittest('pass') },
  newTest: ['test_new.py', unittest('self.assertEqual(acme_size.SIZE, 2)')],
}
/** Prints the names and the text, unzipped too, that hold either end of the token. Backwards, or masking would hide it. */
const LOOK = `{ echo looked; { env; find . ~; find . ~ -type f -print0 | xargs -0 zcat -f; } 2>&1 |
  grep -aioE '.{0,60}(${TOKEN.slice(0, 8)}|${TOKEN.slice(-8)})'; } | rev`
const withLogin = (url, login) => `${url.replace('//', `//${login}@`)}/simple`

const CASES = {
  'pnpm, with ~/.npmrc': (url) => ({
    ...NODE,
    homeFiles: { '.npmrc': `@acme:registry=${url}/\n${url.replace('http:', '')}/:_authToken=${TOKEN}\nprefix=/usr` },
  }),
  'pnpm, with the .npmrc of setup-node': (url) => ({
    ...NODE,
    homeFiles: { '.npmrc': `@acme:registry=${url}/\n${url.replace('http:', '')}/:_authToken=\${NODE_AUTH_TOKEN}` },
    env: { NODE_AUTH_TOKEN: TOKEN },
  }),
  'pip, with PIP_INDEX_URL': (url) => ({ ...PIP, env: { PIP_INDEX_URL: withLogin(url, `reader:${TOKEN}`) } }),
  'pip, with pip.conf': (url) => ({
    ...PIP,
    homeFiles: { '.config/pip/pip.conf': `[global]\nuser = true\nindex-url = ${withLogin(url, TOKEN)}` },
  }),
  'pip, with a variable in its requirements': (url) => ({
    ...PIP,
    asking: (size) => `--index-url ${withLogin(url, `reader:\${PACKAGES}`)}\n${PIP.asking(size)}`,
    env: { PACKAGES: TOKEN },
  }),
  'npm, with the token in the path': (url) => ({
    ...NODE,
    asking: (size) => NODE.asking(size).replace(/"packageManager":.*?,/, ''),
    homeFiles: { '.npmrc': `@acme:registry=${url}/${TOKEN}/` },
  }),
  'pnpm, with the token in the path': (url) => ({
    ...NODE,
    homeFiles: { '.npmrc': `@acme:registry=${url}/\${PACKAGES}/` },
    env: { PACKAGES: TOKEN },
  }),
  'Yarn 4, linking as pnpm does': (url) => ({
    ...NODE,
    asking: (size) => NODE.asking(size).replace(/pnpm@[\d.]+/, 'yarn@4.19.0'),
    oldTest: { ...NODE.oldTest, '.yarnrc.yml': 'nodeLinker: pnpm\nunsafeHttpWhitelist: [127.0.0.1]' },
    env: { YARN_NPM_REGISTRY_SERVER: url, YARN_NPM_AUTH_TOKEN: TOKEN },
  }),
  'pip, with the token in the path': (url) => ({
    ...PIP,
    // A recent pip caches each answer as a zipped file, if it trusts the host.
    env: {
      PIP_INDEX_URL: `${url}/${TOKEN}/simple`,
      PIP_TRUSTED_HOST: '127.0.0.1',
      PATH: `${tool('conda/bin')}:${PATH}`,
    },
  }),
  uv: (url) => ({
    ...PIP,
    manifest: 'pyproject.toml',
    asking: (
      size,
    ) => `[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["${PIP.asking(size)}"]
[[tool.uv.index]]\nname = "acme"\nurl = "${url}/simple"\ndefault = true`,
    env: { UV_INDEX_ACME_USERNAME: 'reader', UV_INDEX_ACME_PASSWORD: TOKEN },
  }),
}

test.each(Object.entries(CASES))('%s', async (name, describe) => {
  const registry = await privateRegistry()
  const { manifest, asking, oldTest, newTest, env, homeFiles } = { env: {}, homeFiles: {}, ...describe(registry.url) }
  const files = { [manifest]: asking(1), ...oldTest }
  if (name === 'uv')
    files['uv.lock'] = readFileSync(join((await runAmong(files, 'uv lock', env)).cwd, 'uv.lock'), 'utf8')
  const look = call('shell', { command: LOOK })
  const handIn = finish([manifest, newTest[0]], { extra: ANNOUNCEMENT })
  const world = await testWorld({
    repo: { files },
    script: byRole({
      finish: inTurn(look, calls([write(manifest, asking(2)), write(newTest[0], newTest[1]), handIn])),
    }),
    inputs: { mode: 'feature', 'protected-paths': `!${manifest}` },
  })
  approvedIssue(world.repo)
  const run = await world.run({}, { env: { PATH, ...env }, homeFiles })
  expect(run.result.repos[0].proof, run.log).toBe('red-green')
  expect(run.modelCalls[1].toolResults[0].text).toBe('dekool\n[exit code 0]')
  expect(run.log.replace(/^::add-mask::.*/gm, '') + run.summary).not.toContain(TOKEN)
})

test('installing changed requirements builds no editable package', async () => {
  const files = {
    'backend.py': "open('built', 'w')",
    'pyproject.toml':
      '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n[project]\nname = "shop"\nversion = "1"',
    'requirements.txt': '-e .',
    'more.txt': '-e .',
    'requirements-dev.txt': '-r more.txt',
  }
  const [plain, hidden] = ['requirements.txt', 'requirements-dev.txt'].map((file) => reinstallWithUv([file], false, ''))
  const script = `${plain} && echo installed; ${hidden} || echo refused; [ -e built ] || echo unbuilt`
  expect((await runAmong(files, script, { UV_OFFLINE: '1' })).stdout).toBe('installed\nrefused\nunbuilt\n')
})
