import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { scratchFolder } from '../access/setup.js'
import { feedbackWorld, problems } from '../feedback-builder/setup.js'
import { QUICK_COMMANDS } from '../support/sample.js'

const run = (cwd: string, file: string, ...args: string[]) =>
  execFileSync(file, args, { cwd, encoding: 'utf8', stdio: 'pipe' })

/** The working tree's files go through git, so that its ignore rules and line-ending rules apply. */
function cloned() {
  const [origin, clone] = [scratchFolder(), scratchFolder()]
  const files = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  for (const file of ['dist', ...files.filter(existsSync)]) cpSync(file, join(origin, file), { recursive: true })
  const settings = ['user.name=maintainer', 'user.email=maintainer@example.com', 'commit.gpgSign=false']
  run(origin, 'git', 'init', '--quiet')
  run(origin, 'git', 'add', '.')
  run(origin, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '--quiet', '-m', 'Release')
  run(clone, 'git', 'clone', '--quiet', pathToFileURL(origin).href, '.')
  return clone
}

function packed() {
  const folder = scratchFolder()
  run('.', 'npm', 'pack', '--offline', '--pack-destination', folder)
  run(folder, 'tar', '-xzf', readdirSync(folder)[0])
  return join(folder, 'package')
}

const selfAndParents = (folder: string) => [
  folder,
  ...(dirname(folder) === folder ? [] : selfAndParents(dirname(folder))),
]

test.each([
  ['a clone of a git URL', cloned],
  ['the npm tarball', packed],
])('from %s, with no node_modules, a report becomes a proven PR', async (_, install) => {
  const folder = install()
  const actionFile = join(folder, 'action.yml')
  const entry = join(folder, parse(readFileSync(actionFile, 'utf8')).runs.main)
  const world = await feedbackWorld({ inputs: QUICK_COMMANDS })
  const outcome = await world.run({}, { actionFile, entry })

  expect(selfAndParents(dirname(entry)).filter((path) => existsSync(join(path, 'node_modules')))).toEqual([])
  expect(readdirSync(join(folder, 'dist'))).toEqual(readdirSync('dist'))
  expect(existsSync(join(folder, 'LICENSE'))).toBe(true)
  expect([outcome.exitCode, problems(outcome)]).toEqual([0, ''])
  expect(outcome.result.pull_requests).toMatchObject([{ proof: 'red-green' }])
})
