import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { StateStore } from '../../src/action/state.js'
import { Admitter } from '../../src/change/admit/admit.js'
import { stampMarker } from '../../src/record/stamp.js'
import { connect, REPO } from '../github/connect.js'
import { startCache } from '../stand-ins/cache.js'

test("one run gets each mode's own history", async () => {
  const { github, repo } = await connect({ repo: { files: { 'README.md': 'x' } } })
  const modes = ['feature', 'feedback-builder']
  for (const mode of modes) {
    const body = stampMarker({ v: 1, mode, name: mode, keys: [mode], proof: 'checks' })
    repo.addPull({ author: 'github-actions[bot]', body, files: { 'a.txt': mode } })
  }
  const admitter = new Admitter(github, undefined)
  const histories = await Promise.all(modes.map((mode) => admitter.history(REPO, mode, 'label')))
  expect(histories.map(({ pulls }) => pulls.map(({ stamp }) => stamp.mode))).toEqual([
    ['feature'],
    ['feedback-builder'],
  ])
})

test('one run saves every state that it opened, and the next gets each back', async () => {
  const cache = await startCache()
  const [temp, cwd] = [mkdtempSync(join(tmpdir(), 'state-')), process.cwd()]
  onTestFinished(async () => {
    process.chdir(cwd)
    vi.unstubAllEnvs()
    rmSync(temp, { recursive: true })
    await cache.close()
  })
  const env = { ...cache.env('v1'), RUNNER_TEMP: temp, GITHUB_WORKSPACE: temp }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  const openAll = async (runId, modes) => {
    const store = new StateStore(
      join(temp, runId),
      { temp, runId, runAttempt: '1' },
      console,
      new AbortController().signal,
    )
    return { store, states: await Promise.all(modes.map((mode) => store.open(mode, [], z.array(z.string()), []))) }
  }
  const first = await openAll('1', ['a', 'b'])
  first.states[0].push('of a')
  first.states[1].push('of b')
  expect(await first.store.save()).toBe(true)
  expect((await openAll('2', ['a', 'b', 'c'])).states).toEqual([['of a'], ['of b'], []])
})
