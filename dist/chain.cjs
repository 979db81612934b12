// In `jest a && jest b`, one red test would hide all of b. So the runner exits with 0, and the recording with its status.
const fs = require('node:fs')
const path = require('node:path')
const { env } = require('node:process')
const { command } = require('./settings.json')

const USES_STATUS = /[|;]|\$\?|(?:^|\s)(?:if|!)\s/

/** Called in each Node process on the way down, as each sees only the package script that started it. */
function noteScript() {
  const scripts = `${command}\n${env.npm_lifecycle_script || ''}`
  if (USES_STATUS.test(scripts)) env.FEEDBACK_CHAIN = 'no'
  else if (scripts.includes('&&') && !env.FEEDBACK_CHAIN) env.FEEDBACK_CHAIN = 'yes'
}

function deferFailure() {
  const chained = env.FEEDBACK_CHAIN === 'yes'
  delete env.FEEDBACK_CHAIN
  if (!chained) return
  const { writeFileSync } = fs
  const defer = (status) => {
    if (status) writeFileSync(path.join(__dirname, 'status'), String(status))
    process.exitCode = 0
    return 0
  }
  // Runners set their status in a listener of their own, which would come after ours.
  const { emit, reallyExit } = process
  process.reallyExit = (status) => reallyExit.call(process, defer(status))
  process.emit = function (name, ...given) {
    const result = emit.call(this, name, ...given)
    if (name === 'exit') defer(process.exitCode)
    return result
  }
}

module.exports = { deferFailure, noteScript }
