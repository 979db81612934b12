// Loaded into every Node process of a recorded command. Hands a test runner to its hook.
const fs = require('node:fs')
const Module = require('node:module')
const path = require('node:path')
const { env } = require('node:process')

function mainScript() {
  try {
    return require.resolve(path.resolve(process.argv[1]))
  } catch {
    return ''
  }
}

function usesNodeTest(script) {
  if (process.execArgv.includes('--test')) return true
  if (!script || process.send || script.includes('/node_modules/')) return false
  return /(?:from|require\()\s*['"]node:test['"]/.test(fs.readFileSync(script, 'utf8'))
}

function watchModules(hooks) {
  const { load } = Module.prototype
  Module.prototype.load = function (file) {
    load.call(this, file)
    const found = hooks.find(({ module }) => module && new RegExp(module).test(file))
    if (found) require(`./${found.hook}`)(this.exports)
  }
}

/** A package manager puts its own folders before our shims. */
function keepFirstOnPath(shims) {
  const { prototype } = require('node:child_process').ChildProcess
  const { spawn } = prototype
  prototype.spawn = function (options) {
    const envPairs = options.envPairs.map((pair) =>
      pair.startsWith('PATH=') ? `PATH=${shims}:${pair.slice(5)}` : pair,
    )
    return spawn.call(this, { ...options, envPairs })
  }
}

// Deno obeys NODE_OPTIONS too, and may not be allowed to read the environment.
if (!process.versions.deno && env.FEEDBACK_RECORDING && require('node:worker_threads').isMainThread) {
  const { nodeHooks, shims } = require('./settings.json')
  const script = mainScript()
  require('./chain.cjs').noteScript()
  const hookRunner = (main) => {
    const found = nodeHooks.find((row) => (row.script && new RegExp(row.script).test(main)) || env[row.variable])
    if (found) require(`./${found.hook}`)(main)
    return found
  }
  if (hookRunner(script)) {
    // The hook has taken over.
  } else if (usesNodeTest(script)) require('./node-test.cjs')()
  else if (/\/(?:npm-cli|p?npm|yarn[^/]*)\.[cm]?js$/.test(script)) keepFirstOnPath(shims)
  else {
    watchModules(nodeHooks)
    // Up to version 14, nyc starts a wrapper, which then makes the runner the main script.
    const { runMain } = Module
    Module.runMain = function (...given) {
      if (mainScript() !== script) hookRunner(mainScript())
      return runMain.apply(this, given)
    }
  }
}
