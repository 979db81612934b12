import { syncBuiltinESMExports } from 'node:module'
import os from 'node:os'
import { expect, onTestFinished, test, vi } from 'vitest'
import { limitMet } from '../../src/workspace/sandbox/headroom.js'
import { launch } from '../../src/workspace/sandbox/shell.js'

const GB = 1024 ** 3
const IDLE = { freeMemory: 15 * GB, freeDisk: 14 * GB, threads: 300 }

test.each([
  ['a heavy suite', {}, { freeMemory: GB, freeDisk: GB, threads: 5000 }, undefined],
  ['a leak', {}, { freeMemory: 0.5 * GB }, expect.stringContaining('memory')],
  ['endless files', {}, { freeDisk: 0.2 * GB }, expect.stringContaining('disk')],
  ['endless processes', {}, { threads: 9000 }, expect.stringContaining('8,000 processes')],
  ['a runner that was short of both', { freeMemory: 0.5 * GB, freeDisk: 0.2 * GB }, {}, undefined],
])('%s', (_, before, after, reason) => {
  expect(limitMet({ ...IDLE, ...before }, { ...IDLE, ...before, ...after }, 16 * GB)).toEqual(reason)
})

test('a command is stopped, with the reason, when the memory runs out', async () => {
  const readings = [15 * GB, 10 * GB]
  const freemem = vi.spyOn(os, 'freemem').mockImplementation(() => readings.shift() ?? 0)
  syncBuiltinESMExports()
  onTestFinished(() => {
    freemem.mockRestore()
    syncBuiltinESMExports()
  })
  const { signal } = new AbortController()
  const options = { env: { PATH: process.env.PATH }, cwd: '/', timeoutMs: 60_000, signal, watch: os.tmpdir() }
  const result = await launch({ argv: ['sleep', '600'], ...options })
  expect(result).toMatchObject({ passed: false, stopped: true, ending: expect.stringContaining('memory') })
})
