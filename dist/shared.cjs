// What the Node hooks share. They run in the project's own Node, which may be old.
const fs = require('node:fs')
const path = require('node:path')
const { env } = require('node:process')
const { inspect } = require('node:util')
const settings = require('./settings.json')

const PRELOAD = `--require ${JSON.stringify(path.join(__dirname, 'preload.cjs'))}`

/** Marks this process as the runner, so that whatever its tests start is left alone. False if it is not the first. */
function claim() {
  if (!env.FEEDBACK_RECORDING) return false
  delete env.FEEDBACK_RECORDING
  env.NODE_OPTIONS = (env.NODE_OPTIONS || '').replace(PRELOAD, '').trim()
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS
  if (!env.TAP_CHILD_ID) require('./chain.cjs').deferFailure()
  return true
}

function reportPath(format) {
  const file = path.join(settings.reports, `${Date.now()}-${process.pid}.${format}`)
  fs.writeFileSync(`${file}.cwd`, process.cwd())
  return file
}

let events
/** Written at once, as the process may end at any moment. */
function emit(event) {
  events = events || fs.openSync(reportPath('events'), 'a')
  fs.writeSync(events, `${JSON.stringify(event)}\n`)
}

/** For a runner that reports only at its end, so that the model need not wait for that. */
function sayTestsRun() {
  fs.writeFileSync(path.join(__dirname, 'tests-run'), '')
}

/** The message, the two values if the error has them, and the stack. */
function explain(error) {
  if (!error || typeof error !== 'object') return String(error)
  const show = (value) => (typeof value === 'string' ? value : inspect(value, { depth: 6 })).slice(0, 800)
  const stack = String(error.stack || '')
  const start = stack.search(/^\s+at /m)
  const head = (start < 0 ? stack : stack.slice(0, start)).trim()
  const message = error.message && !head.includes(error.message) ? `${error.name}: ${error.message}` : head
  const compared = error.expected !== undefined || error.actual !== undefined
  const values = compared ? [`expected: ${show(error.expected)}`, `actual: ${show(error.actual)}`] : []
  return [message || show(error), ...values, start < 0 ? '' : stack.slice(start)].join('\n')
}

/** Drops the program's arguments that match, and adds others before any `--`. */
function editArguments(drop, add) {
  const kept = process.argv.slice(2).filter((argument) => !drop.test(argument))
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...add)
  process.argv.splice(2, Infinity, ...kept)
}

module.exports = { claim, editArguments, emit, explain, only: settings.only, reportPath, sayTestsRun, settings }
