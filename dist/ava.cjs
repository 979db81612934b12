// AVA takes no reporters, and the names in its TAP change with the set of files. So this listens to its run's events.
const { pathToFileURL } = require('node:url')
const { claim, editArguments, emit, only } = require('./shared.cjs')

function explain({ message, formattedError, formattedDetails, values, stack }) {
  const details = (formattedDetails || values || []).map(({ label, formatted }) => `${label}\n${formatted}`)
  const frames = String(stack)
    .split('\n')
    .filter((line) => /^\s+at /.test(line))
  return [message, formattedError, ...details, ...frames].filter(Boolean).join('\n')
}

function report({ type, testFile: file, title, err, skip, todo, knownFailing }) {
  const test = { file, names: [title] }
  if (type === 'selected-test' && (skip || todo)) emit({ ...test, status: 'skipped' })
  else if (type === 'test-passed') emit({ ...test, status: knownFailing ? 'skipped' : 'passed' })
  else if (type === 'test-failed') emit({ ...test, status: 'failed', failure: explain(err) })
  else if (err) emit({ file, status: 'unloaded', failure: explain(err) })
}

module.exports = (script) => {
  if (!claim()) return
  const hasPatterns = process.argv.slice(2).some((argument) => !argument.startsWith('-'))
  const wanted = only && !hasPatterns ? only.filter((file) => file.startsWith(`${process.cwd()}/`)) : []
  editArguments(/^(?:-w|--watch|--fail-fast)$/, ['--no-fail-fast', ...wanted])
  void import(pathToFileURL(script.replace(/(?:entrypoints\/)?[^/]+$/, 'lib/run-status.js'))).then((loaded) => {
    const { prototype } = loaded.default
    const { emitStateChange } = prototype
    prototype.emitStateChange = function (event) {
      report(event)
      return emitStateChange.call(this, event)
    }
  })
}
