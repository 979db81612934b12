import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { createLog } from '../../src/action/log.js'
import { redactShapes } from '../../src/core/secrets/redact.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { stripHidden, stripInvisible } from '../../src/core/text/hidden.js'
import { inert } from '../../src/core/text/inert.js'
import { commitMessage, conventionalTitle, parseCommitMessage } from '../../src/record/commit-message.js'
import { marker, readMarker } from '../../src/record/markers.js'
import { stamp, stampOfCommit } from '../../src/record/stamp.js'
import { parseLog } from '../stand-ins/runner-protocol.js'
import { DUMMY_TOKENS, holds, hostileText, LIVE_TRIGGER, textOf } from './arbitraries.js'

const { github, aws, google, jwt, pem } = DUMMY_TOKENS
const secretish = textOf([
  ...Object.values(DUMMY_TOKENS),
  ...'token|password|Cookie: |Authorization: |Bearer |://|a@b.co|@|=|:|"|`|\\|.|-|_| |\n|a|X|1|abc12345|é|请'.split(
    '|',
  ),
])

test('a token is removed whatever stands around it, and when hidden characters split it', async () => {
  const edge = fc.constantFrom(' ', '\n', '"', '=', '(', '/', '`', '请', '\\n', '%20', '\x1b[31m')
  const hidden = fc.constantFrom('', '\u200b', '\u00ad', '\u{e0041}', '\x1b[0m', '\0')
  const token = fc.constantFrom(github, aws, google, jwt, pem)
  await holds([secretish, edge, token, hidden, secretish], (before, edge, token, hidden, after) => {
    const cleaned = new Secrets().clean(`${before} ${edge}${token.slice(0, 7)}${hidden}${token.slice(7)} ${after}`)
    const middle = token.slice(token.length >> 1).slice(0, 9)
    if (!(before + after).includes(middle)) expect(cleaned).not.toContain(middle)
  })
})

test("the run's own secret is removed as typed, in a URL and in a header", async () => {
  await holds([fc.stringMatching(/^[!-~]{12,40}$/), hostileText], (secret, around) => {
    const secrets = new Secrets()
    secrets.add(secret)
    for (const form of [secret, encodeURIComponent(secret), btoa(`x-access-token:${secret}`).replace(/=+$/, '')]) {
      expect(secrets.redact(around + form + around)).not.toContain(form)
    }
  })
})

test('redacting twice changes nothing more', async () => {
  await holds([secretish], (text) => expect(redactShapes(redactShapes(text))).toBe(redactShapes(text)))
})

test('commit SHAs, digests and UUIDs are left alone', async () => {
  const id = fc.oneof(fc.uuid(), fc.stringMatching(/^(?:[0-9a-f]{7}|[0-9a-f]{40}|[0-9a-f]{64})$/))
  const frame = fc.constantFrom(
    '%',
    'commit %',
    '"sha": "%"',
    'id=%',
    'actions/cache@%',
    'https://a.example/blob/%/a.js',
  )
  await holds([id, frame], (id, frame) => expect(redactShapes(frame.replace('%', id))).toBe(frame.replace('%', id)))
})

test.each([
  'const clientSecret = this.#authentication.clientSecret',
  'const withoutToken = removeTheTemporarySessionToken(credentials)',
  'token: interceptorForRequests?.readTokenRecord?.()',
  'password = base64.b16encode(data)',
  'const ENV_SECRET = "SERVICE_SECRET_ACCESS_KEY"',
  'HEADER_TOKEN = "x-service-metadata-token"',
  'APPLICATION_CREDENTIALS=/etc/service/config.json',
  'secret: Uint8Array',
  'https://github.com/acme/xapp-thumbnailers/pull/1',
  'ai/sk-admin-dashboard-shows-no-users',
  'npm i left-pad@1.3.0 && cp logo@2x.png out',
  'git@github.com:acme/api.git',
])('%s is left alone', (text) => expect(redactShapes(text)).toBe(text))

test.each([
  ['password: `hunter22`', 'password: `[redacted]`'],
  ['{"api_key":"9f8a7b6c5d"}', '{"api_key":"[redacted]"}'],
  ['password="correct-horse-battery-staple"', 'password="[redacted]"'],
  ['://password://a@b.co@[redacted]@', '://password:[redacted]@'],
  ['postgres://app:s3cret@db/main', 'postgres://app:[redacted]@db/main'],
  ['Jo.Ann+1@Example.org', 'Xx.Xxx+0@Xxxxxxx.xxx'],
  [`${'请'.repeat(70)}ops@example.com${'谢'.repeat(30)}`, `${'请'.repeat(70)}xxx@xxxxxxx.xxx${'谢'.repeat(30)}`],
])('%s is redacted', (text, redacted) => expect(redactShapes(text)).toBe(redacted))

test('invisible characters do not reach the model', async () => {
  await holds([fc.string({ unit: 'binary' }), hostileText], (any, hostile) => {
    expect(stripHidden(any + hostile)).not.toMatch(
      /[\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e0fff}]|(?![\t\n])\p{Cc}/u,
    )
  })
})

test.each(['👩‍👩‍👧 ❤️ 1️⃣', 'می‌خواهم', 'क्‍ष', 'a < b --> c'])('%s is not hidden text', (text) =>
  expect(stripHidden(text)).toBe(text),
)

test('no text makes the log issue a command', async () => {
  const log = createLog(new Secrets())
  await holds([hostileText], (text) => {
    const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
    log.info(text)
    log.warning(text)
    log.annotate({ level: 'notice', title: text, message: text, file: text })
    const printed = write.mock.calls.map(([chunk]) => chunk).join('')
    write.mockRestore()
    expect(parseLog(printed).commands.map(({ name }) => name)).toEqual(['warning', 'notice'])
  })
})

test('a marker gives back any data, and stays one hidden line', async () => {
  await holds([hostileText, hostileText], (data, around) => {
    const line = marker('work', data)
    expect(line).toMatch(/^<!-- [^<>\r\n]* -->$/)
    expect(readMarker(`${inert(around)}\r\n${line}\r\n${inert(around)}`, 'work', z.string())).toBe(data)
    expect(readMarker(inert(`${around}\n${line}`), 'work', z.string())).toBeUndefined()
  })
})

test('a commit message triggers nothing, and gives back its stamp and every caveat', async () => {
  const ours = stamp({ mode: 'feature', name: 'a', keys: ['k'] }, 'checks')
  const words = fc.tuple(fc.nat(72), hostileText).map(([pad, text]) => `${'a'.repeat(pad)} ${stripInvisible(text)}`)
  await holds([words, words, fc.array(words, { maxLength: 2 })], (title, summary, caveats) => {
    const account = { title: conventionalTitle({ type: 'fix', title }), summary, caveats }
    const message = commitMessage(account, ours)
    expect(message).not.toMatch(LIVE_TRIGGER)
    expect(message).not.toMatch(/<!--|\[skip ci\]|^\s*::|##\[/im)
    expect(stampOfCommit(message)).toEqual(ours)
    expect(parseCommitMessage(message).caveats).toHaveLength(caveats.length)
  })
})
