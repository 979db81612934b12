const path = require('node:path')
const { claim, editArguments, only } = require('./shared.cjs')

module.exports = () => {
  if (['bench', 'list', 'init'].includes(process.argv[2]) || !claim()) return
  if (['watch', 'dev'].includes(process.argv[2])) process.argv[2] = 'run'
  const hasReporter = process.argv.some((argument) => /^--reporters?\b/.test(argument))
  const narrows = only && process.argv[2] !== 'related'
  editArguments(
    narrows ? /^(?:-w|--(?:watch|run|coverage|passWithNoTests)(?:=.*)?)$/ : /^(?:-w|--(?:watch|run)(?:=.*)?)$/,
    [
      '--run',
      ...(narrows ? ['--passWithNoTests'] : []),
      ...(hasReporter ? [] : ['--reporter=default']),
      `--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`,
      ...(narrows ? only : []),
    ],
  )
}
