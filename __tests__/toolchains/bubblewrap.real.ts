// Fetches bubblewrap with the real apt-get, from sources of the test's own.
import { execSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { obtainBubblewrap } from '../../src/workspace/sandbox/bubblewrap.js'
import { writeFiles } from '../stand-ins/runner-folders.js'

/** A machine with no bubblewrap and no package lists. One source has the package, and `answer` serves the other. */
async function machine(answer, signal = new AbortController().signal) {
  const root = mkdtempSync(join(tmpdir(), 'apt-'))
  const server = createServer(answer).listen(0, '127.0.0.1')
  onTestFinished(() => {
    server.close().closeAllConnections()
    rmSync(root, { recursive: true, force: true })
  })
  await once(server, 'listening')
  const control = 'Package: bubblewrap\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n'
  writeFiles(root, {
    'package/DEBIAN/control': control,
    'package/usr/bin/bwrap': 'the program',
    'sources.list': `deb [trusted=yes] copy:${root}/repo ./\ndeb http://127.0.0.1:${server.address().port} other main\n`,
    'apt.conf': `Dir::Etc "${root}"; Dir::State "${root}"; Dir::State::status "/dev/null"; Dir::Cache "${root}";`,
  })
  for (const folder of ['bin', 'repo']) mkdirSync(join(root, folder))
  const facts = execSync(
    'dpkg-deb --build package repo/b.deb >&2 && echo "Size: $(stat -c %s repo/b.deb)" && echo "SHA256: $(sha256sum < repo/b.deb | cut -c -64)"',
    { cwd: root, stdio: 'pipe' },
  )
  writeFiles(root, { 'repo/Packages': `${control}Filename: ./b.deb\n${facts}` })
  for (const name of ['timeout', 'dpkg-deb', 'tar']) symlinkSync(`/usr/bin/${name}`, join(root, 'bin', name))
  const aptGet = `#!/bin/sh\nPATH=/usr/bin APT_CONFIG=${root}/apt.conf exec apt-get "$@"\n`
  writeFileSync(join(root, 'bin/apt-get'), aptGet, { mode: 0o755 })
  return { env: { PATH: join(root, 'bin') }, scratch: root, log: { info() {} }, signal }
}

test('a source that refuses does not keep bubblewrap from being fetched', async () => {
  let refused = 0
  const host = await machine((_, response) => response.writeHead(403).end(`${++refused}`))
  expect(readFileSync(await obtainBubblewrap(host), 'utf8')).toBe('the program')
  expect(refused).toBeGreaterThan(0)
})

test('a source that stalls does not outlast the run', async () => {
  const run = new AbortController()
  const host = await machine(() => run.abort(new Error('Out of time.')), run.signal)
  await expect(obtainBubblewrap(host)).rejects.toThrow('Out of time.')
})
