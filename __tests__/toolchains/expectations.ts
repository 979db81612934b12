import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { recorded } from './project.js'
import type { Sample } from './sample.js'

/** Runs each sample with its real runner. One that is not installed fails. */
export const testRunners = (samples: Sample[]) => describe.each(samples)('$runner', testRunner)

function testRunner(sample: Sample) {
  const run = (files = {}, only?: string[]) => recorded({ ...sample, files: { ...sample.files, ...files }, only })

  it('names each test once, with its file and how it ended', async () => {
    const { lines, tests, loadFailures, status, output, root, folder } = await run()
    expect(lines.toSorted(), output).toEqual(sample.results.toSorted())
    expect(loadFailures).toEqual([])
    // These report only at their end, and the model must not wait for that.
    if (/^(?:jest|vitest)/.test(sample.runner)) expect(readdirSync(join(folder, 'hooks'))).toContain('tests-run')
    expect(status).not.toBe(0)
    expect(output).toMatch(sample.prints ?? /41/)
    const { failure } = tests.find((test) => test.status === 'failed')
    expect(failure.slice(0, 400)).toMatch(/41.*42|42.*41/s)
    expect(failure).not.toContain(root)
  })

  it.runIf(sample.unloadable)('tells a failure to load from a failed test', async () => {
    const [file] = Object.keys(sample.unloadable)
    const { tests, loadFailures, output } = await run(sample.unloadable)
    expect(loadFailures, output).toEqual([{ file, message: expect.stringMatching(/missing/i) }])
    expect(tests.filter((test) => test.file === file)).toEqual([])
  })

  it.runIf(sample.exiting)('does not pass a test that ends the process', async () => {
    const { lines, output } = await run(sample.exiting)
    expect(
      lines.filter((line) => /^passed.*(?:exits|quit)/i.test(line)),
      output,
    ).toEqual([])
    // The sample prints this just before it exits.
    expect(output).toMatch(/leaving|crashed/)
  })

  it.runIf(sample.narrowTo)('runs only the wanted file, under the same names', async () => {
    const { lines, status, output } = await run({}, [sample.narrowTo])
    expect(lines, output).toEqual(sample.results.filter((line) => line.includes(` ${sample.narrowTo}: `)))
    expect(status, output).toBe(0)
  })
}
