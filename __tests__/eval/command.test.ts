import { execFile } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { call, startModel } from '../stand-ins/model/index.js'
import { filesIn } from '../support/folder.js'

const VERDICT = { verdict: 'OUT-OF-SCOPE', note: 'Scripted.' }

function evaluate(args, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'eval-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const command = ['--import', 'tsx', 'scripts/eval/main.ts', '--only', 'calendar-sync', '--out', 'out', ...args]
  const options = { env: { PATH: process.env.PATH, INIT_CWD: folder, ...env } }
  const finished = new Promise((resolve) =>
    execFile(process.execPath, command, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, files: filesIn(folder) }),
    ),
  )
  return { folder, finished }
}

test.each([
  [[], /Nothing was scored.*ANTHROPIC_API_KEY.*--relay/],
  [['--only', 'cobol'], /No case matches cobol.*python/],
  [['--effort', 'hard'], /--effort: .*xhigh/],
])('scores nothing with no model or a bad option: %j', async (args, message) => {
  const run = await evaluate(args).finished
  expect(run).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message), files: {} })
})

test('with a key, it asks that API for the chosen model and keeps the results', async () => {
  const model = await startModel(() => call('verdict', VERDICT), { apiKey: 'sk-ant-api03-the-users-own' })
  onTestFinished(model.close)
  const env = { ...model.env, ANTHROPIC_API_KEY: model.apiKey }
  const { code, stdout, files } = await evaluate(['--model', 'claude-opus-5-6', '--effort', 'low'], env).finished
  expect(code).toBe(0)
  expect(model.requests).toMatchObject([{ body: { model: 'claude-opus-5-6', output_config: { effort: 'low' } } }])
  const { totals, cases } = JSON.parse(files['out/results.json'])
  expect(cases).toMatchObject([{ id: 'rooms/calendar-sync', status: 'right', costUsd: totals.costUsd }])
  expect(totals.costUsd).toBeGreaterThan(0)
  for (const text of [stdout, files['out/report.md']])
    expect(text).toContain('| **total** | 1/1 (100%) | 0/1 (0%) | - |')
  expect(files['out/rooms/calendar-sync/summary.md']).toContain('OUT-OF-SCOPE')
  expect(stdout + JSON.stringify(files)).not.toContain(model.apiKey)
})

test('with a relay, it waits for the reply in a file, and leaves the key unused', async () => {
  const model = await startModel(() => call('verdict', VERDICT))
  onTestFinished(model.close)
  const { folder, finished } = evaluate(['--relay', 'relay'], { ...model.env, ANTHROPIC_API_KEY: model.apiKey })
  const request = join(folder, 'relay/001.request.txt')
  await expect.poll(() => existsSync(request), { timeout: 60_000 }).toBe(true)
  expect(readFileSync(request, 'utf8')).toContain('Outlook')
  const reply = { calls: [{ name: 'verdict', input: { ...VERDICT, verdict: 'NEEDS-INFO' } }] }
  writeFileSync(join(folder, 'relay/001.reply.json'), JSON.stringify(reply))
  const { code, stdout } = await finished
  expect(stdout).toMatch(/wrong +rooms\/calendar-sync .*NEEDS-INFO, not OUT-OF-SCOPE/)
  expect([code, model.requests]).toEqual([0, []])
})
