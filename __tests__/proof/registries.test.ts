// Which of the runner's registry settings reach setup, and what is left of them afterwards.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { Registries, runWithAccess, withoutLogins } from '../../src/proof/setup/registries.js'

const TOKEN = 'private0123456789'
const MIRROR = 'https://mirror.test/all'

function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'registries-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
  return folder
}

function accessWith(files, variables = {}) {
  const env = { HOME: folderWith(files), GITHUB_REPOSITORY_OWNER: 'acme', ...variables }
  const checkout = { host: { env }, repo: 'acme/api' } as never
  return new Registries(new Secrets()).accessFor(checkout, { files: [], read: async () => '' })
}

test.each([
  ['.npmrc', `registry=${MIRROR}\n//mirror.test/:_authToken=${TOKEN}\nprefix=/elsewhere`],
  [
    '.pip/pip.conf',
    `[global]\ncache-dir = /elsewhere\nindex-url = ${MIRROR}\nextra-index-url =\n  https://${TOKEN}@a.test`,
  ],
  ['.npmrc', `registry=${MIRROR}\nkey="-----BEGIN PRIVATE KEY-----${TOKEN}"`],
  ['.m2/settings.xml', `<url>${MIRROR}</url><name>Private-Token</name>\n<value>${TOKEN}</value>`],
  ['.config/uv/uv.toml', `index-url = "${MIRROR}"\nextra-index-url = ["https://reader:${TOKEN}@a.test"]`],
  [
    '.bundle/config',
    `---\nBUNDLE_PATH: "/elsewhere"\nBUNDLE_MIRROR__ALL: "${MIRROR}"\nBUNDLE_A__TEST: "reader:${TOKEN}"`,
  ],
  ['.config/composer/config.json', `{"repositories":[{"url":"${MIRROR}"}],"config":{"password":"${TOKEN}"}}`],
])('~/%s gives setup its mirror and login, and no folder of the runner', async (path, text) => {
  const { files, secrets } = await accessWith({ [path]: text })
  expect(Object.values(files)).toEqual([expect.stringContaining(MIRROR)])
  expect(Object.values(files).join()).not.toContain('elsewhere')
  expect(secrets).toEqual([TOKEN])
})

test("Bundler's mirror and build flags are no secrets, for which installed files would be deleted", async () => {
  const variables = { BUNDLE_MIRROR__ALL: MIRROR, BUNDLE_BUILD__PG: '--use-system-libraries', BUNDLE_A__TEST: TOKEN }
  expect(await accessWith({}, variables)).toMatchObject({ variables, secrets: [TOKEN] })
})

test('a variable that stands for a password is a secret, whatever its name', async () => {
  const files = { '.pip/pip.conf': `index-url = https://\${WHO}:\${PACKAGES}@\${WHERE}` }
  const { secrets } = await accessWith(files, { WHO: 'a-long-name', PACKAGES: TOKEN, WHERE: 'mirror.test' })
  expect(secrets).toEqual([TOKEN])
})

test('a setup that is not trusted gets the mirrors, and no login', async () => {
  const files = {
    '.npmrc': `registry=${MIRROR}\n//mirror.test/:_authToken=${TOKEN}`,
    '.composer/config.json': `{"config":{"bearer":{"a.test":"${TOKEN}"}}}`,
  }
  const variables = {
    PIP_INDEX_URL: `https://reader:${TOKEN}@mirror.test/all`,
    GOPROXY: MIRROR,
    NODE_AUTH_TOKEN: TOKEN,
    ORG_GRADLE_PROJECT_packages: TOKEN,
  }
  const access = withoutLogins(await accessWith(files, variables))
  expect(access.files).toEqual({ '.npmrc': `registry=${MIRROR}\n//mirror.test/:_authToken=none` })
  expect(access.variables).toEqual({ PIP_INDEX_URL: 'https://mirror.test/all', GOPROXY: MIRROR })
})

const RANDOM = 'a1B2c3D4e5F6g7H8'

test.each([
  ['.pip/pip.conf', `index-url = https://${RANDOM}:x-oauth-basic@mirror.test/all`, [RANDOM]],
  ['.pip/pip.conf', `index-url = https://me@acme.test:a'b@${RANDOM}@mirror.test/all`, [`a'b@${RANDOM}`]],
  ['.pip/pip.conf', `index-url = https://mirror.test/${RANDOM}/all`, []],
  ['.bundle/config', `BUNDLE_A__TEST: "${RANDOM}:x-oauth-basic"\nBUNDLE_MIRROR__ALL: "${MIRROR}"`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><password><![CDATA[${RANDOM}]]></password>`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><sonar.token>${RANDOM}</sonar.token>`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><apiKey>${RANDOM}</apiKey>`, []],
])('a setup that is not trusted gets no token from ~/%s: %s', async (path, text, secrets) => {
  const access = await accessWith({ [path]: text })
  expect(access.secrets).toEqual(secrets)
  const given = Object.values(withoutLogins(access).files).join()
  expect(given).toContain('https://mirror.test/')
  expect(given).not.toContain(RANDOM)
})

test('it gets an address that its settings name by a variable, with the words of its path', async () => {
  const variables = { PACKAGES: 'https://mirror.test/repositories/maven-snapshots-2024/' }
  const access = await accessWith({ '.npmrc': `registry=\${PACKAGES}` }, variables)
  expect(withoutLogins(access).variables).toEqual(variables)
})

test('a setting or a user that everyone has is no secret', async () => {
  const { secrets } = await accessWith({
    '.bundle/config': 'BUNDLE_GEM__TEST: "minitest"\nBUNDLE_GEM__LINTER: "standard"',
    '.pip/pip.conf': 'index-url = https://oauth2accesstoken@mirror.test/all',
  })
  expect(secrets).toEqual([])
})

test('no login outlasts setup, however short or oddly written', async () => {
  const access = await accessWith({
    '.m2/settings.xml': `<password>pw1</password><url>${MIRROR}</url>`,
    '.composer/config.json': '{"config":{"bearer":{"a.test":"pw2"}}}',
  })
  const home = folderWith()
  const run = async (command) => {
    const output = execFileSync('bash', ['-c', command], { cwd: home, env: { HOME: home, PATH: process.env.PATH } })
    return { passed: true, output: output.toString() }
  }
  const [checkout, shell] = [{ folder: folderWith() }, { run }] as never[]
  const look = 'grep -rh . ~ | sort'
  expect((await runWithAccess(checkout, shell, look, { timeoutMs: 0 }, access)).output.match(/pw\d/g)).toHaveLength(2)
  expect((await run(look)).output).toBe(`<password></password><url>${MIRROR}</url>\n`)
})
