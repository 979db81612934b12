// Which of the runner's registry settings reach setup, and what is left of them afterwards.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { removeAccess, runWithAccess } from '../../src/proof/setup/access.js'
import { Registries, withBlankCredentials, withoutLogins } from '../../src/proof/setup/registries.js'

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

function accessWith(files, variables = {}, committed = {}, masked = []) {
  const env = { HOME: folderWith(files), GITHUB_REPOSITORY_OWNER: 'acme', ...variables }
  const cwd = folderWith(committed)
  const git = (args, { input = '' } = {}) => spawnSync('git', args, { cwd, input, encoding: 'utf8' }).stdout
  for (const args of [['init'], ['add', '.']]) git(args)
  const checkout = { host: { env }, repo: 'acme/api', git } as never
  const registries = new Registries(new Secrets((secret) => masked.push(secret)))
  return registries.accessFor(checkout, git(['write-tree']).trim(), {
    files: Object.keys(committed),
    read: async (path) => committed[path],
  })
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

test("Bundler's mirror and build flags are no secrets, which would be overwritten in installed files", async () => {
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
    ORG_GRADLE_PROJECT_nexusLogin: 'reader',
    ORG_GRADLE_PROJECT_nexusPwd: 'pw2',
    ORG_GRADLE_PROJECT_useKeycloak: 'true',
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
  ['.pip/pip.conf', `index-url = https://mirror.test/${RANDOM}/all`, [RANDOM]],
  ['.bundle/config', `BUNDLE_A__TEST: "${RANDOM}:x-oauth-basic"\nBUNDLE_MIRROR__ALL: "${MIRROR}"`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><password><![CDATA[${RANDOM}]]></password>`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><sonar.token>${RANDOM}</sonar.token>`, [RANDOM]],
  ['.m2/settings.xml', `<url>${MIRROR}</url><apiKey>${RANDOM}</apiKey>`, [RANDOM]],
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

test.each([
  ['https://pypi.fury.io/chosen-by-hand/acme/', 'chosen-by-hand'],
  ['https://dl.cloudsmith.io/chosen.by.hand/acme/libs/python/simple/', 'chosen.by.hand'],
  ['https://mirror.test/Zq7-xK2mPw9_Rt4v-Bn3/acme', 'Zq7-xK2mPw9_Rt4v-Bn3'],
  ['https://mirror.test/auth/12345678-abcd-4123-8123-abcdef123456/v3', '12345678-abcd-4123-8123-abcdef123456'],
  [`https://mirror.test/all?access=${RANDOM}&page=1`, RANDOM],
  ['https://mirror.test/all?apikey=Summer2024', 'Summer2024'],
  [`${MIRROR},https://other.test/${RANDOM}|direct`, RANDOM],
])('%s holds a token, which is masked and kept from a setup that is not trusted', async (address, token) => {
  const masked = []
  const access = await accessWith({ '.npmrc': `registry=${address}` }, { GOPROXY: address }, {}, masked)
  expect([access.secrets, masked]).toEqual([[token], [token]])
  const blank = address.replace(token, '0'.padStart(token.length, 'x'))
  expect(withoutLogins(access)).toMatchObject({
    files: { '.npmrc': `registry=${blank}` },
    variables: { GOPROXY: blank },
  })
})

test.each([
  'http://www.w3.org/2001/XMLSchema-instance',
  'https://pkgs.dev.azure.com/AcmeCorporation/_packaging/ProductionFeedV2/npm/registry/',
  'https://d1a2b3c4e5f6g7.cloudfront.test/manylinux2014_x86_64/ubi8-x86_64-v2/20240115120000/',
  'https://pypi.fury.io/acme-nightlies/simple/',
  'https://nuget.fury.io/acme-corp/v3/index.json',
  'https://mirror.test/Acme%20WebPortal/MyCompanyFeed/b2bshop-npm-virtual/',
  'proxy01eu.k8s2prod.acme.test',
  'https://dl.cloudsmith.io/public/acme/libs/maven/',
  `file:///srv/${RANDOM}/`,
])('%s holds no token', async (address) => {
  expect((await accessWith({ '.m2/settings.xml': `<url>${address}</url>` })).secrets).toEqual([])
})

test.each([
  [`registry=\${BASE}/${RANDOM}/`, { BASE: MIRROR }, RANDOM],
  [`registry=https://\${FEED}/`, { FEED: `mirror.test/${RANDOM}` }, RANDOM],
  [`registry=https://npm.fury.io/\${FEED}/acme/`, { FEED: 'chosen-by-hand' }, 'chosen-by-hand'],
  [`<url>\${repo.base}/${RANDOM}/maven</url>`, {}, RANDOM],
  [
    '',
    { PIP_INDEX_URL: `${MIRROR}/chosen-by-hand`, FEED_TOKEN: 'chosen-by-hand', OTHER_TOKEN: TOKEN },
    'chosen-by-hand',
  ],
])('a token is found in an address that is put together from variables (%#)', async (text, variables, token) => {
  expect((await accessWith({ '.npmrc': text }, variables)).secrets).toEqual([token])
})

test('a random value is a token under any name, unless it is a fact of the run', async () => {
  const files = {
    '.npmrc': `registry=https://mirror.test/\${FEED}/\${GITHUB_SHA}`,
    '.m2/settings.xml': `<feed>${RANDOM}</feed><username>\${env.GITHUB_ACTOR}</username>`,
  }
  const run = { GITHUB_SHA: 'a1b2'.repeat(10), GITHUB_ACTOR: 'xX9k2Lq7-builds' }
  const { secrets } = await accessWith(files, { FEED: `${RANDOM}9`, ...run })
  expect(secrets.toSorted()).toEqual([RANDOM, `${RANDOM}9`])
})

test("a token is found where the repo's own settings put a variable", async () => {
  const committed = { '.npmrc': `registry=https://npm.fury.io/\${FEED}/acme/` }
  expect((await accessWith({}, { FEED: 'chosen-by-hand' }, committed)).secrets).toEqual(['chosen-by-hand'])
})

test('an id that the repo has committed stays as it is', async () => {
  const variables = { PIP_INDEX_URL: `https://mirror.test/${RANDOM}/simple` }
  const access = await accessWith({}, variables, { 'uv.lock': `source = "${variables.PIP_INDEX_URL}"` })
  expect([access.secrets, withoutLogins(access).variables]).toEqual([[], variables])
})

/** A clone's folders, and a shell in them. */
function clone() {
  const folder = folderWith({ 'tree/.keep': '', 'home/.keep': '' })
  const [tree, env] = [join(folder, 'tree'), { HOME: join(folder, 'home'), PATH: process.env.PATH }]
  const bash = (command) => execFileSync('bash', ['-c', command], { cwd: tree, env }).toString()
  const checkout = { folder, tree, host: { env, signal: new AbortController().signal } } as never
  const shell = { run: async (command) => ({ passed: true, output: bash(command) }) } as never
  const setUp = async (command, access) => {
    const { output } = await runWithAccess(checkout, shell, command, { timeoutMs: 0 }, access)
    await removeAccess(checkout, shell, access)
    return output
  }
  return { bash, shell, setUp }
}

test('no login outlasts setup, however short or oddly written', async () => {
  const access = await accessWith({
    '.m2/settings.xml': `<password>pw1</password><url>${MIRROR}</url>`,
    '.composer/config.json': '{"config":{"bearer":{"a.test":"pw2"}}}',
  })
  const { bash, setUp } = clone()
  const look = 'grep -rh . ~ | sort'
  expect((await setUp(look, access)).match(/pw\d/g)).toHaveLength(2)
  expect(bash(look)).toBe(`<password></password><url>${MIRROR}</url>\n`)
})

test('a token is overwritten in what setup installed, and all of that still works', async () => {
  const outside = folderWith({ [RANDOM]: RANDOM })
  const access = await accessWith({}, { GOPROXY: `https://mirror.test/${RANDOM}`, NODE_AUTH_TOKEN: TOKEN })
  const { bash, setUp } = clone()
  await setUp(
    `mkdir -p ~/${RANDOM}/a-${RANDOM} && printf '\\0\\377%s\\0' ${RANDOM} ${TOKEN} > ~/${RANDOM}/a-${RANDOM}/index
    chmod 555 ~/${RANDOM}/*/index && ln -s ~/${RANDOM}/a-${RANDOM} link && ln -s ${outside} outside`,
    access,
  )
  expect(bash('cat -v link/index; stat -c %a link/index')).toBe(
    '^@M-^?xxxxxxxxxxxxxxx1^@^@M-^?xxxxxxxxxxxxxxxx0^@555\n',
  )
  expect(bash(`find . ~ -printf '%p %l\\n'`)).not.toContain(RANDOM)
  expect(bash(`cat outside/${RANDOM}`)).toBe(RANDOM)
})

test('a name that is not UTF-8 is no obstacle', async () => {
  const { bash, setUp } = clone()
  const access = await accessWith({}, { GOPROXY: `https://mirror.test/${RANDOM}` })
  await setUp(`mkdir $'caf\\xe9' && cd caf* && echo ${RANDOM} > ${RANDOM} && ln -s ${RANDOM} $'\\xe9'`, access)
  expect(bash('cat caf*/*')).toBe('xxxxxxxxxxxxxxx0\n'.repeat(2))
})

test("a token is overwritten in Yarn's zipped state", async () => {
  const { bash, setUp } = clone()
  const access = await accessWith({}, { NODE_AUTH_TOKEN: TOKEN })
  await setUp(`mkdir .yarn && echo ${TOKEN} | gzip > .yarn/install-state.gz`, access)
  expect(bash('zcat .yarn/install-state.gz')).toBe('xxxxxxxxxxxxxxxx0\n')
})

test('caches that may hold a token in another form are deleted, and no others', async () => {
  const gone = ['~/.cache/pip', '~/.cache/composer/repo', '~/.local/share/NuGet/http-cache']
  const kept = ['~/.cache/deno', '~/.cache/composer/files', 'web/.yarn/cache']
  const all = [...gone, ...kept].join(' ')
  const { bash, setUp } = clone()
  await setUp(`mkdir -p ${all}`, await accessWith({}, { GOPROXY: `https://mirror.test/${RANDOM}` }))
  expect(bash(`for path in ${all}; do [ ! -e $path ] || echo $path; done`)).toBe(
    bash(`printf '%s\\n' ${kept.join(' ')}`),
  )
})

test('after setup, the variables that a package manager needs are set, and hold no secret', async () => {
  const variables = {
    WHERE: `https://reader:${TOKEN}@mirror.test/all`,
    ORG_GRADLE_PROJECT_acmeUsername: 'reader',
    ORG_GRADLE_PROJECT_acmePassword: 'pw1',
    ORG_GRADLE_PROJECT_nexusLogin: 'reader',
    ORG_GRADLE_PROJECT_nexusPwd: 'pw2',
    ORG_GRADLE_PROJECT_useKeycloak: 'true',
    ORG_GRADLE_PROJECT_packages: RANDOM,
    CARGO_REGISTRIES_ACME_INDEX: `sparse+${MIRROR}`,
    PIP_INDEX_URL: MIRROR,
  }
  const shell = withBlankCredentials(clone().shell, await accessWith({ '.npmrc': `registry=\${WHERE}` }, variables))
  const { output } = await shell.run(`echo $${Object.keys(variables).join(' $')}`, { timeoutMs: 0 })
  expect(output).toBe(`${MIRROR} none none none none true xxxxxxxxxxxxxxx1 sparse+${MIRROR}\n`)
})
