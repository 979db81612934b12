import { expect, test } from 'vitest'
import { cachedText } from './record.js'
import { inScenario } from './scenarios.js'

const building = ({ tools }) => tools.at(-1) === 'finish'

/** Where each mode is held up, once it has something to remember, and what it must then have saved. */
const HOLD_UPS = {
  reports: { service: 'model', at: building, saved: '"verdict":"BUILD"' },
  issue: { service: 'model', at: building, saved: /"waiting":\["\w+"\]/, more: { event: { name: 'schedule' } } },
  respond: { service: 'model', at: building, saved: '"verdict":"refuted"' },
  triage: { service: 'github', at: () => true, saved: /^$/ },
}

// The time limit is a real timer, so the run is given a clock that the test can move on.
const STOPS = {
  cancelled: { signal: 'SIGINT' },
  'max-minutes': { signal: 'SIGUSR2' },
}
const SKIP_AHEAD = `const { setTimeout: real } = globalThis
  globalThis.setTimeout = (act, ms, ...rest) => {
    if (ms === 7 * 60_000) process.on('SIGUSR2', act)
    return real(act, ms, ...rest)
  }`
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(SKIP_AHEAD)}` }

const cases = Object.keys(HOLD_UPS).flatMap((name) => Object.keys(STOPS).map((stop) => [name, stop]))

test.concurrent.each(cases)('%s leaves a summary and its state when stopped: %s', (name, stop) =>
  inScenario(name, async (stage) => {
    const { service, at, saved, more } = HOLD_UPS[name]
    stage.github.addRepo('acme/web', { files: { 'README.md': '# web\n' } })
    const inputs = { 'max-minutes': 7, repos: 'acme/api\nacme/web', ideas: 'acme/web: Add cursors' }
    const action = stage.start(inputs, { ...more, env })
    stage[service].intercept(async (request) => {
      if (!at(request)) return undefined
      action.child.kill(STOPS[stop].signal)
      await action.finished
      return { drop: 'before' }
    })
    const run = await action.finished
    expect([run.exitCode, run.outputs.status]).toEqual([0, 'partial'])
    expect(run.summary).toContain(stop)
    expect(cachedText(stage)).toMatch(saved)
  }),
)
