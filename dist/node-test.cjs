// Node reads its reporter flags before any preload runs, so the process is started again with ours added.
const { spawnSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { env } = require('node:process')
const { claim, only } = require('./shared.cjs')

const FOUND_BY_DEFAULT = /(?:^|\/)(?:test\/.*|test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s$/
const GLOB = /[*?[{]/

function isFoundIn(folder, file) {
  const runnable = file.endsWith('js') || process.features.typescript
  const name = path.join(path.basename(folder), path.relative(folder, file))
  return runnable && file.startsWith(`${folder}/`) && FOUND_BY_DEFAULT.test(name)
}

/** Those of the wanted files that these arguments would have run. */
function narrowed(patterns) {
  const named = patterns.flatMap((pattern) => (GLOB.test(pattern) && fs.globSync ? fs.globSync(pattern) : pattern))
  const paths = (patterns.length > 0 ? named : ['.']).map((name) => path.resolve(name))
  return only.filter((file) => fs.existsSync(file) && paths.some((one) => one === file || isFoundIn(one, file)))
}

function reporterFlags() {
  const given = [...(env.NODE_OPTIONS || '').split(' '), ...process.execArgv]
  const has = (flag) => given.some((argument) => argument.split('=')[0] === flag)
  return [
    ...(has('--test-reporter') ? [] : [`--test-reporter=${parseInt(process.versions.node, 10) < 23 ? 'tap' : 'spec'}`]),
    ...(has('--test-reporter-destination') ? [] : ['--test-reporter-destination=stdout']),
    `--test-reporter=${path.join(__dirname, 'node-reporter.cjs')}`,
    '--test-reporter-destination=stdout',
  ]
}

module.exports = () => {
  if (!process.allowedNodeEnvironmentFlags.has('--test-reporter') || !claim()) return
  const narrows = only && process.execArgv.includes('--test')
  const files = narrows ? narrowed(process.argv.slice(1)) : process.argv.slice(1)
  if (narrows && files.length === 0) process.exit(0)
  const dropped = narrows ? /^--(?:watch$|test-coverage-(?:lines|branches|functions)=)/ : /^--watch$/
  const flags = process.execArgv.filter((flag) => !dropped.test(flag))
  const { status, signal } = spawnSync(process.execPath, [...flags, ...reporterFlags(), ...files], { stdio: 'inherit' })
  if (signal) process.kill(process.pid, signal)
  process.exit(status === null ? 1 : status)
}
