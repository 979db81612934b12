import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { Reader } from '../../src/agent/reader.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { Checkout } from '../../src/workspace/checkout.js'

/** A reader of a real clone, in this process. `extend` may add commits to the origin first. */
export async function readerOf(files: Record<string, string>, extend = (_git) => {}) {
  const scratch = mkdtempSync(join(tmpdir(), 'clone-'))
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }))
  const origin = join(scratch, 'acme/api.git')
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(origin, path)), { recursive: true })
    writeFileSync(join(origin, path), content)
  }
  const git = (args: string[], input?: string) =>
    execFileSync('git', ['-C', origin, '-c', 'user.name=a', '-c', 'user.email=a@localhost', ...args], { input })
  for (const args of ['init -q -b main', 'add -A', 'commit -qm First']) git(args.split(' '))
  extend(git)
  const host = { env: process.env, scratch, signal: new AbortController().signal, log: { info() {} } }
  const sha = git(['rev-parse', 'main']).toString().trim()
  const checkout = await Checkout.clone('acme/api', sha, host, { serverUrl: `file://${scratch}`, token: '' })
  return new Reader(checkout, new Secrets())
}
