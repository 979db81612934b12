import { execFileSync } from 'node:child_process'
import { lintSource } from '@secretlint/core'
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import { expect, test } from 'vitest'
import { privateTextIn } from '../../src/change/policy/private-text.js'
import { holdsSecret } from '../../src/change/policy/secret-scan.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { Passages } from '../../src/core/text/passages.js'
import { scratchFolder } from '../access/setup.js'
import { writeFiles } from '../stand-ins/runner-folders.js'

const secrets = new Secrets()
// Put together here, so that no scanner takes this file for a leak.
const dummy = (length: number) => 'Dummy7'.repeat(length).slice(0, length)
const url = (scheme: string, login: string) => `${scheme}://${login}@db.internal:5432/app`

test.each([
  `shpat_${dummy(32)}`,
  `shpss_${dummy(32)}`,
  `lin_api_${dummy(40)}`,
  `ops_${btoa(JSON.stringify({ key: dummy(102).padEnd(102, 'a') }))}`,
  `ghs_${dummy(36)}`,
  `github_pat_${dummy(82)}`,
  `npm_${dummy(36)}`,
  `sk-ant-api03-${dummy(93)}AA`,
  `sk-${dummy(20)}T3BlbkFJ${dummy(20)}`,
  `SG.${dummy(22)}.${dummy(43)}`,
  `xoxb-1-${dummy(12)}-${dummy(24)}`,
  `AWS_SECRET_ACCESS_KEY => ${dummy(40)}`,
  ...['https', 'postgres', 'mysql', 'mongodb+srv'].map((scheme) =>
    url(scheme, `app:${dummy(12)}`).replace('.internal', '.acme.io'),
  ),
])('what secretlint knows is refused in a patch and redacted from text (%#)', async (secret) => {
  const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule })) }
  const source = { content: secret, filePath: 'a.txt', ext: '.txt', contentType: 'text' }
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } })
  const redacted = secrets.clean(`It fails with ${secret} set`)
  expect([messages.length > 0, holdsSecret(secret, secrets), holdsSecret(redacted, secrets)]).toEqual([
    true,
    true,
    false,
  ])
  expect(redacted).not.toMatch(/Dummy7|ops_/)
})

test.each([
  'postgres:postgres',
  'shop:shop',
  'app:changeme',
  ':key_1234',
  ':key_89ab…',
  'foo:%3A%40c',
  'app:$DB_PASSWORD',
  'app:<your-password>',
  "'+user+':'+word+'",
])('the login %s in a URL is no secret', (login) => expect(holdsSecret(url('postgres', login), secrets)).toBe(false))

test("the key in AWS's own examples is no secret", () =>
  expect(holdsSecret(['AKIA', 'IOSFODNN7EXAMPLE'].join(''), secrets)).toBe(false))

test("a credential on a line that is only edited is not added by the change, unless it is the run's own", () => {
  const line = url('postgres', `app:${dummy(12)}`)
  const own = new Secrets()
  own.add(dummy(12))
  expect(holdsSecret(line.replace('5432', '5433'), secrets, line)).toBe(false)
  expect(holdsSecret(line.replace('Dummy', 'Other'), secrets, line)).toBe(true)
  expect(holdsSecret(line, own, line)).toBe(true)
})

const REPORT = `Quillfeather cannot export. Pagination gives Internal Server Error (500) in Firefox since 2026, with limit=1000 or 65535.
Customer Rose Baker, tenant=zorvane-eu, invoice INV-20391 for $4,812.50, id cus_9f8a7b6c. TypeError in Ledgerly's sha256 webhook on port 48213.`
const report = new Passages([REPORT])

test.each([
  ['The export of Quillfeather fails', 'The export of […] fails'],
  ['fix-quillfeather-export, quillfeatherId, QUILLFEATHER_ID', 'fix-[…]-export, […]Id, […]_ID'],
  ['rose-baker and Zorvane', '[…] and […]'],
  ['order 20391 of 4812.50 for cus_9F8A7B6C', 'order […] of […] for cus_[…]'],
])('%j becomes %j', (text, rest) => {
  expect(report.removeFrom(text)).toBe(rest)
  expect(report.repeatedIn(text)).not.toEqual([])
})

test.each([
  'Pagination throws a TypeError: Internal Server Error, 500, in Firefox',
  'A customer sets a limit of 1000 or 65535 in 2026, and the sha256 webhook rose',
])('%j has only ordinary words and numbers', (text) => expect(report.repeatedIn(text)).toEqual([]))

test('a name or number that the repo holds may be published, and any other is named to the model', async () => {
  const cwd = scratchFolder()
  writeFiles(cwd, { 'README.md': 'ledgerly listens on 48213. Its hash is ab20391cd.' })
  const git = async (args) => {
    try {
      return execFileSync('git', args, { cwd, encoding: 'utf8' })
    } catch {
      return ''
    }
  }
  await git(['init', '-q'])
  await git(['add', '.'])
  const checkout = { git, sha: (await git(['write-tree'])).trim(), files: async () => ['README.md'] }
  const report = new Passages([REPORT])
  expect(await privateTextIn('Ledgerly fails on 48213', report, checkout)).toBeUndefined()
  expect(await privateTextIn('Ledgerly bills Quillfeather 20391', report, checkout)).toContain('(Quillfeather, 20391)')
  expect(report.removeFrom('test/ledgerly.test.js bills Quillfeather')).toBe('test/ledgerly.test.js bills […]')
})
