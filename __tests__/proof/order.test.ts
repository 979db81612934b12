// Which runs of a proof go on at the same time. No command runs here.
import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { RUN_TITLES, toCheckRun } from '../../src/proof/check-run.js'
import { prove } from '../../src/proof/prove.js'
import { ABSENT } from '../../src/workspace/diff.js'

const TEST = 'test/second.test.js'
const added = (path: string) => ({ path, oldMode: ABSENT, mode: '100644', blob: path })
const ended = (tests) => toCheckRun([{ passed: true, loadFailures: [], tests }])

/** For each run, by name, the runs that had ended when it began. */
async function endedBefore(sideBySide: boolean) {
  const over = []
  const before = {}
  const run = async (title: string, tests) => {
    const name = Object.keys(RUN_TITLES).find((key) => RUN_TITLES[key] === title)
    before[name] = [...over]
    await setImmediate()
    over.push(name)
    return ended(tests)
  }
  const bench = {
    trees: { sideBySide },
    checkout: { gitBytes: async () => Buffer.from("test('second', () => {})\n") },
    base: run(RUN_TITLES.base, []),
    runChecks: (title, files) => run(title, [{ name: 'second', file: TEST, status: files[1] ? 'passed' : 'failed' }]),
  }
  const { proof } = await prove(bench, { files: [added('src/page.js'), added(TEST)] }, { isFix: true }, Infinity)
  expect(proof).toBe('red-green')
  return before
}

test('where runs share nothing, they begin before the decision asks for them', async () => {
  const before = await endedBefore(true)
  expect([before.change, before['new-tests']]).toEqual([[], []])
  expect(before['red-again']).not.toContain('red')
})

test('where they share files, they take turns', async () => {
  expect(Object.values(await endedBefore(false)).map(({ length }) => length)).toEqual([0, 1, 2, 3, 4])
})
