// Tape's own output names no files, and is often piped into a formatter.
const { claim, emit, explain } = require('./shared.cjs')

function fileIn(error) {
  const frames = String(error && error.stack)
    .split('\n')
    .map((line) => /[ (]((?:file:\/\/)?\/[^()]*):\d+:\d+\)?$/.exec(line))
  const frame = frames.find((found) => found && !found[1].includes('/node_modules/') && !found[1].startsWith(__dirname))
  return frame ? frame[1] : undefined
}

function follow(test, parents, file) {
  const names = [...parents, test.name]
  const results = []
  let contains = false
  let ended = false
  const fail = ({ name, expected, actual, error }, amends) => {
    const failure = explain({ name: 'Failed', message: name, expected, actual, stack: error && error.stack })
    emit({ names, file, status: 'failed', failure, amends })
  }
  const isFailure = (result) => !result.ok && !result.todo && !result.skip
  test.once('prerun', () => emit({ names, file, status: 'started' }))
  test.on('test', (child) => {
    contains = true
    follow(child, names, file)
  })
  test.on('result', (result) => {
    if (typeof result === 'string') return
    results.push(result)
    if (ended && isFailure(result)) fail(result, true)
  })
  test.once('end', () => {
    ended = true
    const skipped = test._skip || test._todo || (results.length > 0 && results.every((one) => one.skip || one.todo))
    if (results.some(isFailure)) fail(results.find(isFailure), false)
    else if (contains && results.length === 0) emit({ names, file, status: 'suite' })
    else emit({ names, file, status: skipped ? 'skipped' : 'passed' })
  })
}

module.exports = (Results) => {
  if (!claim()) return
  const { push } = Results.prototype
  let harness
  Results.prototype.push = function (test) {
    harness = harness || this
    if (harness === this) follow(test, [], fileIn(new Error()))
    return push.call(this, test)
  }
  process.on('uncaughtExceptionMonitor', (error) =>
    emit({ status: 'crashed', file: fileIn(error), failure: explain(error) }),
  )
}
