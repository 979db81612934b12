// Measures, with no model, how often the code that is sent with a first request holds a line that the real fix changed.
// Usage: npm run aim -- REPO… [--fixes 10] [--skip 0]
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { Reader } from '../src/agent/reader.js'
import { aim } from '../src/change/aim/aim.js'
import { FIRST_REQUEST } from '../src/change/propose/builder.js'
import { Secrets } from '../src/core/secrets/secrets.js'
import { isCode, isTestFile } from '../src/proof/test-files.js'
import { Checkout } from '../src/workspace/checkout.js'
import { git } from './git.js'

const { values, positionals: repos } = parseArgs({
  allowPositionals: true,
  options: { fixes: { type: 'string', default: '10' }, skip: { type: 'string', default: '0' } },
})

/** Newest first: commits with "fix" in their subject that change a test, and one to three files of code. */
function* fixesIn(repo: string) {
  const log = git(repo, 'log', '--no-merges', '--no-renames', '--name-status', '--format=%x00%H %s', '-n', '5000')
  for (const entry of log.split('\0').slice(1)) {
    const [head, ...rows] = entry.trim().split(/\n+/)
    const [sha, subject] = [head.slice(0, 40), head.slice(41)]
    const paths = rows.map((row) => row.slice(2))
    const code = paths.filter((path) => isCode(path) && !isTestFile(path) && rows.includes(`M\t${path}`))
    const tests = paths.filter(isTestFile)
    const isFix = /\bfix/i.test(subject) && tests.length > 0 && code.length > 0 && code.length <= 3
    if (isFix) yield { sha, subject, code, tests }
  }
}

/** The lines before the fix that it replaces, or that it adds something after. */
function changedLines(repo: string, sha: string, path: string) {
  const hunks = git(repo, 'diff', '-U0', `${sha}^`, sha, '--', path).matchAll(/^@@ -(\d+)(?:,(\d+))?/gm)
  return [...hunks].flatMap(([, from, length]) =>
    Array.from({ length: Number(length) || 1 }, (_, index) => ({ path, line: Number(from) + index })),
  )
}

async function measure(repo: string, { sha, subject, code, tests }) {
  const scratch = mkdtempSync(join(tmpdir(), 'feedback-action-aim-'))
  try {
    symlinkSync(resolve(repo), join(scratch, 'origin.git'))
    const host = { env: process.env, scratch, signal: new AbortController().signal, log: { info() {} } }
    const remote = { serverUrl: `file://${scratch}`, token: '' }
    const checkout = await Checkout.clone('origin', git(repo, 'rev-parse', `${sha}^`).trim(), host, remote)
    const reader = new Reader(checkout, new Secrets())
    const start = performance.now()
    const { length } = await aim(reader, { report: subject, ...FIRST_REQUEST })
    const ms = performance.now() - start
    const hasLine = code.flatMap((path) => changedLines(repo, sha, path)).some((line) => reader.saw(line))
    return { hasLine, hasTest: tests.some((path) => reader.paths().includes(path)), length, ms }
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

const results = []
for (const repo of repos) {
  const skip = Number(values.skip)
  for (const fix of [...fixesIn(repo)].slice(skip, skip + Number(values.fixes))) {
    const result = await measure(repo, fix).catch(() =>
      console.log(`skip ${fix.sha.slice(0, 8)} cannot be checked out`),
    )
    if (!result) continue
    results.push(result)
    console.log(`${result.hasLine ? 'hit ' : 'miss'} ${fix.sha.slice(0, 8)} ${fix.subject} (${fix.code.join(', ')})`)
  }
}
const mean = (key: string) => results.reduce((total, result) => total + Number(result[key]), 0) / results.length
console.log(
  `\nOf ${results.length} fixes, ${Math.round(100 * mean('hasLine'))}% had a changed line in the first request, and ${Math.round(100 * mean('hasTest'))}% a test file that the fix changed. The mean was ${Math.round(mean('length'))} characters of code, found in ${Math.round(mean('ms'))} ms.`,
)
