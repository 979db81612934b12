import { expect, test } from 'vitest'
import { decide } from '../../src/proof/decide.js'

const FIX = { checks: 'tests', basePasses: true, bringsTests: true, mustReproduce: true }

test.each([
  [{ checks: 'none' }, { proof: 'none' }],
  [{}, { run: 'change' }],
  [{ changePasses: false }, { shortfall: 'checks-failed' }],
  [{ changePasses: false, basePasses: false }, { proof: 'base-red' }],
  [{ changePasses: true, basePasses: false }, { proof: 'checks' }],
  [{ changePasses: true, bringsTests: false }, { proof: 'checks' }],
  [{ changePasses: true, checks: 'lint' }, { proof: 'checks' }],
  [{ changePasses: true }, { run: 'tests-alone' }],
  [{ changePasses: true, testsAlonePass: false }, { proof: 'red-green' }],
  [{ changePasses: true, testsAlonePass: true }, { shortfall: 'not-reproduced' }],
  [{ changePasses: true, testsAlonePass: true, mustReproduce: false }, { proof: 'checks' }],
])('a fix of which code saw %j gives %j', (seen, expected) => {
  expect(decide({ ...FIX, ...seen })).toEqual(expected)
})
