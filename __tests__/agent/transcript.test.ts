import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { feedbackWorld, report } from '../feedback-builder/setup.js'
import { DUMMY_TOKENS } from '../promises/arbitraries.js'
import { calls, inTurn, refusal } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST } from '../support/sample.js'

const textOf = (run) => readFileSync(run.outputs['transcript-file'], 'utf8')
const linesOf = (run) => textOf(run).trimEnd().split('\n').map(JSON.parse)

test('a run can be looked into afterwards, and its log repeats nothing that the model typed', async () => {
  const nosy = [
    ['search', { pattern: 'Quillfeather', path: 'Quillfeather' }],
    ['shell', { command: 'echo Quillfeather; cat token.txt', [DUMMY_TOKENS.github]: 1 }],
    ['Quillfeather', {}],
  ]
  const world = await feedbackWorld({
    items: [report(1), report(2)],
    files: { 'token.txt': DUMMY_TOKENS.github },
    scripts: { finish: inTurn(calls(nosy), calls([FIX, NEW_TEST]), finish()) },
    inputs: { 'setup-command': 'sleep 0.3' },
  })
  const run = await world.run()

  const lines = linesOf(run)
  const typesIn = (name) => lines.filter(({ conversation }) => conversation === name).map(({ type }) => type)
  expect(typesIn('grouping 1')).toEqual(['start', 'user', 'assistant'])
  expect(typesIn('triage 2')).toEqual(['start', 'user', 'assistant', 'user', 'assistant'])
  expect(lines.filter(({ type }) => type === 'assistant')).toHaveLength(run.modelCalls.length)
  expect(textOf(run)).toContain('Quillfeather\\n[redacted]')
  expect(textOf(run)).not.toContain(DUMMY_TOKENS.github)

  expect(run.log.match(/^build 3, turn \d: .*?(?= \(|$)/gm).map((line) => line.slice('build 3, turn '.length))).toEqual(
    ['1: search', '1: shell', '1: an unknown tool', '2: edit src/page.js', '2: write', '3: finish'],
  )
  expect(run.log).not.toContain('Quillfeather')
  expect(run.log).toMatch(/^Setup \(sleep 0\.3\): started\.\nSetup: passed in [\d.]+ s\.$/m)
  expect(run.log).toMatch(/^Checks on the change \(echo TAP .*\): started\.$/m)
  expect(run.log).toMatch(/^Checks on the change: passed in [\d.]+ s\.$/m)
  expect(run.summary).toMatch(/Took [\d.]+ s: (?=.*setup \d)(?=.*checks \d)/)
  expect((await world.run()).outputs['transcript-file']).toBe('')
})

test('the transcript says why a conversation broke off', async () => {
  const run = await (await feedbackWorld({ scripts: { verdict: () => refusal() } })).run()
  expect(linesOf(run).slice(-2)).toMatchObject([
    { type: 'assistant', stop_reason: 'refusal' },
    { type: 'error', message: expect.stringContaining('refused') },
  ])
})
