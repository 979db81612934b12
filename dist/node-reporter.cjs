// A reporter for node:test. It prints nothing.
const path = require('node:path')
const { Transform } = require('node:stream')
const { emit, explain } = require('./shared.cjs')

const open = []
const stderr = new Map()

function finish({ name, nesting, file, skip, todo, details }, passed) {
  const { error, type } = details
  const failure = error && explain(error.cause || error)
  if (nesting === 0 && file && file.endsWith(path.resolve(name))) {
    // The file itself stands in as a test when it reported none, or crashed.
    if (!passed) emit({ file, status: 'unloaded', failure: stderr.get(path.resolve(name)) || failure })
    return
  }
  const contains = type === 'suite' || (open[nesting] && open[nesting].contains)
  if (contains && (passed || error.failureType === 'subtestsFailed')) return
  if (type === 'suite') return emit({ file, status: 'unloaded', failure })
  const skipped = [skip, todo].some((mark) => mark !== undefined && mark !== false)
  const names = [...open.slice(0, nesting).map((parent) => parent.name), name]
  emit({ names, file, status: skipped ? 'skipped' : passed ? 'passed' : 'failed', failure })
}

module.exports = new Transform({
  writableObjectMode: true,
  transform({ type, data }, _encoding, done) {
    if (type === 'test:start') {
      if (open[data.nesting - 1]) open[data.nesting - 1].contains = true
      open[data.nesting] = { name: data.name }
    } else if (type === 'test:stderr') {
      const file = path.resolve(data.file)
      stderr.set(file, `${stderr.get(file) || ''}${data.message.replace(/\n?$/, '\n')}`.slice(-8000))
    } else if (type === 'test:pass' || type === 'test:fail') finish(data, type === 'test:pass')
    done()
  },
})
