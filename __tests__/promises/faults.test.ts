// `npm test` runs a seeded sample. `npm run sweep` runs every case, and `npm run sweep -- -t fork` one scenario's.
import fc from 'fast-check'
import { test } from 'vitest'
import { SEED } from './arbitraries.js'
import { FAULTS, nameOf } from './faults.js'
import { SCENARIOS } from './scenarios.js'
import { cleanRun, trial } from './trial.js'

const names = Object.keys(SCENARIOS)
const cleanRuns = await Promise.all(names.map(cleanRun))

for (const [round, fault] of Object.keys(FAULTS).entries()) {
  const all = names.flatMap((name, index) => cleanRuns[index].steps.map((at) => ({ name, at })))
  // Sorted, because a seed must draw the same cases whatever order the requests arrived in.
  const writes = all.filter(({ at }) => at.write).sort((a, b) => nameOf(a.at).localeCompare(nameOf(b.at)))
  const sample = fc.sample(fc.shuffledSubarray(writes, { minLength: 1, maxLength: 1 }), { seed: SEED + round })[0]
  for (const { name, at } of import.meta.env.MODE === 'sweep' ? all : sample) {
    // Side by side, as much of a case is the wait before a retry.
    test.concurrent(`${name}: ${fault} at ${nameOf(at)}`, () => trial(name, fault, at))
  }
}
