// node-tap's runner starts a process for each file, and this is called in both.
const { env } = require('node:process')
const { claim, editArguments, emit, explain, only, reportPath } = require('./shared.cjs')

module.exports = (script) => {
  if (!env.TAP_CHILD_ID) {
    const keepsOutput = process.argv.some((argument) => /^(?:-o|--output-file)/.test(argument))
    return editArguments(/^(?:-b|--bail|-w|--watch)$/, keepsOutput ? [] : [`--output-file=${reportPath('tap')}`])
  }
  claim()
  if (only && !only.includes(script)) {
    require('node:fs').writeSync(1, '1..0\n')
    process.exit(0)
  }
  // The report says only that the file failed.
  process.on('uncaughtExceptionMonitor', (error) => {
    const whileLoading = /node:internal\/modules/.test(error && error.stack)
    if (whileLoading) emit({ file: script, status: 'unloaded', failure: explain(error) })
  })
}
