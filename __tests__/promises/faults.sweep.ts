// Every fault at every request. `npm run sweep` runs them all, and `npm run sweep -- -t fork:` one scenario's.
import { test } from 'vitest'
import { FAULTS, nameOf } from './faults.js'
import { SCENARIOS } from './scenarios.js'
import { cleanRun, trial } from './trial.js'

for (const name of Object.keys(SCENARIOS)) {
  const { steps } = await cleanRun(name)
  for (const fault of Object.keys(FAULTS)) {
    // Side by side, as much of a case is the wait before a retry.
    for (const at of steps) test.concurrent(`${name}: ${fault} at ${nameOf(at)}`, () => trial(name, fault, at))
  }
}
