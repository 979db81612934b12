import { expect, onTestFinished, test } from 'vitest'
import { startCache } from './cache.js'
import { packageUrl, runScript } from './script-action.js'

const PRELUDE = `
  import { readFileSync, writeFileSync } from 'node:fs'
  import { restoreCache, saveCache } from '${packageUrl('@actions/cache/lib/cache.js')}'
  const file = process.env.RUNNER_TEMP + '/state.json'
  const save = async (key, text) => (writeFileSync(file, text), (await saveCache([file], key)) > 0)
  const restore = async (key, path = file) => (await restoreCache([path], key, ['run-'])) && readFileSync(file, 'utf8')`

test.each([
  ['v1', '/_apis/'],
  ['v2', '/twirp/'],
])('serves @actions/cache over %s', async (protocol, prefix) => {
  const cache = await startCache()
  onTestFinished(cache.close)
  async function run(steps) {
    const source = `${PRELUDE}\nconsole.error(JSON.stringify([${steps.map((step) => `await ${step}`)}]))`
    const { stderr } = await runScript(source, { env: { ...cache.env(protocol), NODE_NO_WARNINGS: '1' } })
    return JSON.parse(stderr)
  }

  const saves = ["save('run-1', 'one')", "save('run-10', 'ten')", "save('run-1', 'again')"]
  expect(await run([...saves, "restore('run-2')"])).toEqual([true, true, false, 'ten'])
  expect(cache.requests[0].path).toContain(prefix)
  expect(Object.values(cache.files())).toEqual(['ten'])

  cache.plant({ 'state.json': 'planted' })
  cache.denyWrites = true
  const reads = ["restore('run-1')", "restore('run-2')", "restore('run-1', 'other')"]
  expect(await run([...reads, "save('run-3', 'x')"])).toEqual(['one', 'planted', null, false])
  expect((await fetch(cache.url + cache.requests[0].url, { method: 'POST' })).status).toBe(401)
})
