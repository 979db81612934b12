import { execFile, spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { addBacklog, startWorld } from '../../__tests__/stand-ins/index.js'
import { atLeast, atMost, type Row, race, repeat, seconds, timed } from './frame.js'

const LATENCY = { perRequestMs: 100, perItemMs: 1 }
const IN_TURN = fileURLToPath(new URL('gh-triage-in-turn.mjs', import.meta.url))
const ACTION = 'gh-triage'
const PLAIN = 'pages and repos in turn'
const GH = 'gh issue list + gh pr list'
const execute = promisify(execFile)

export default async function* (): AsyncGenerator<Row> {
  const folder = mkdtempSync(join(tmpdir(), 'gh-triage-bench-'))
  const hasGh = !spawnSync('gh', ['--version'], { env: peerEnv(folder) }).error
  yield {
    measure: 'Latency of the GitHub stand-in',
    value: `${LATENCY.perRequestMs} ms a request + ${LATENCY.perItemMs} ms an item`,
  }
  if (!hasGh) yield { measure: 'gh is not on PATH', value: 'not measured, nor part of any ratio below' }
  try {
    yield* compare('1 repo of 5,000', await stage(1, 5000, folder), 3, hasGh)
    yield* compare('50 repos of 200', await stage(50, 200, folder), 10, hasGh)
    yield* growth(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

async function* compare(name: string, { action, inTurn, gh, world }, speedUp: number, hasGh: boolean) {
  // The stand-in loads its schemas on first use, which is no contender's time.
  await action()
  const results = await race({ [ACTION]: action, [PLAIN]: inTurn, ...(hasGh && { [GH]: gh }) })
  const { [ACTION]: ours, ...peers } = results
  const requestsOf = ({ runs }) => Math.max(...runs.map((run) => run.requests.length))
  for (const [who, result] of Object.entries(results)) {
    yield { measure: `${name}: ${who}`, value: `${seconds(result)}, ${requestsOf(result)} requests` }
  }
  const fastest = Math.min(...Object.values(peers).map(({ median }) => median))
  const fewest = Math.min(...Object.values(peers).map(requestsOf))
  yield atLeast(`${name}: speed against the fastest peer`, fastest / ours.median, speedUp, 'x')
  yield atMost(`${name}: requests against the thriftiest peer`, requestsOf(ours) / fewest, 1.5, 'x')
  yield atMost(`${name}: requests at once`, world.github.peakConcurrency, 16)
  await world.close()
}

async function* growth(folder: string) {
  const perItem: number[] = []
  for (const size of [12_500, 25_000, 50_000]) {
    const { action, world } = await stage(1, size, folder)
    const result = await repeat(action)
    await world.close()
    const name = `1 repo of ${size.toLocaleString('en-US')}`
    yield { measure: `${name}: ${ACTION}`, value: `${seconds(result)}, ${result.runs[0].requests.length} requests` }
    perItem.push(result.median / size)
    if (size < 50_000) continue
    yield atMost(`${name}: peak memory`, Math.max(...result.runs.map((run) => run.peakRssMb)), 300, ' MB')
    yield atMost(`${name}: time per item against 12,500`, perItem[2] / perItem[0], 1, 'x')
  }
}

/** A stand-in with repoItems, and the three ways to read them. Each must find every item. */
async function stage(repos: number, size: number, folder: string) {
  const world = await startWorld({ github: { latency: LATENCY, apiRoot: '' } })
  const { github } = world
  const names = Array.from({ length: repos }, (_, index) => `acme/service-${index}`)
  for (const [index, name] of names.entries()) addBacklog(github.addRepo(name), size, index + 1)

  // Each run has a token of its own, with the workflow token's hourly limits.
  const contender = (read: (token: string) => Promise<{ open: number; wallMs: number }>) => async () => {
    const before = github.requests.length
    const run = await read(github.addToken())
    if (run.open !== repos * size) throw new Error(`Found ${run.open} of ${repos * size}. ${github.violations}`)
    return { ...run, requests: github.requests.slice(before) }
  }
  const action = contender(async (token) => {
    const run = await world.run({ mode: ACTION, repos: names.join('\n'), 'github-token': token })
    return { wallMs: run.wallMs, peakRssMb: run.peakRssMb, open: run.result.total_open }
  })
  const inTurn = contender((token) =>
    timed(async () => {
      const options = { env: { GH_TOKEN: token } }
      return { open: Number((await execute(process.execPath, [IN_TURN, github.apiUrl, ...names], options)).stdout) }
    }),
  )
  const gh = contender((token) =>
    timed(async () => {
      const options = { env: peerEnv(folder, github.serverUrl, token), cwd: folder, maxBuffer: Infinity }
      const list = async (kind: string, repo: string) => {
        const args = ['--repo', repo, '--limit', String(size), '--json', 'number,title,labels,updatedAt,url']
        return JSON.parse((await execute('gh', [kind, 'list', ...args], options)).stdout)
      }
      let open = 0
      for (const repo of names) open += (await Promise.all([list('issue', repo), list('pr', repo)])).flat().length
      return { open }
    }),
  )
  return { world, action, inTurn, gh }
}

/** gh speaks plain HTTP to github.localhost. With the stand-in as its proxy, it can reach nothing else. */
function peerEnv(emptyFolder: string, standInUrl = '', token = '') {
  return {
    PATH: process.env.PATH,
    HOME: emptyFolder,
    GH_CONFIG_DIR: mkdtempSync(join(emptyFolder, 'config-')),
    GH_HOST: 'github.localhost',
    GH_TOKEN: token,
    HTTP_PROXY: standInUrl,
    HTTPS_PROXY: standInUrl,
    GH_NO_UPDATE_NOTIFIER: '1',
    DO_NOT_TRACK: '1',
  }
}
