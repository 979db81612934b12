// Asks Jest for its JSON report, which leaves the project's reporters in place.
const fs = require('node:fs')
const path = require('node:path')
const { claim, editArguments, only, reportPath, sayTestsRun } = require('./shared.cjs')

function narrowing(script) {
  const { name, version } = require(path.join(script, '../../package.json'))
  const flags = ['--passWithNoTests', '--coverage=false']
  if (!name.startsWith('jest') || parseInt(version, 10) >= 23) {
    return [...flags, `--filter=${path.join(__dirname, 'jest-filter.cjs')}`]
  }
  const wanted = only.map((file) => file.replace(/[^\w/]/g, '.')).join('|')
  return [...flags, `--testPathIgnorePatterns=^(?!(${wanted})$)`]
}

/** A reporter of ours would replace the project's, so this listens to theirs. */
function noticeFirstPass() {
  const { write } = process.stderr
  let noticed = false
  process.stderr.write = function (text, ...rest) {
    if (!noticed && /^ ?PASS /m.test(text)) {
      noticed = true
      sayTestsRun()
    }
    return write.call(this, text, ...rest)
  }
}

module.exports = (script) => {
  if (!claim()) return
  noticeFirstPass()
  const report = reportPath('jest')
  const given = process.argv.slice(2).flatMap((argument) => argument.split('='))
  const at = given.findIndex((argument) => /^--output-?file$/i.test(argument))
  if (at >= 0) {
    const theirs = path.resolve(given[at + 1])
    fs.rmSync(theirs, { force: true })
    process.on('exit', () => fs.existsSync(theirs) && fs.copyFileSync(theirs, report))
  }
  const printsJson = at < 0 && given.includes('--json')
  if (printsJson) process.on('exit', () => fs.existsSync(report) && fs.writeSync(1, fs.readFileSync(report)))

  // A count after --bail would be left behind as a file pattern.
  const bail = process.argv.findIndex((argument) => /^(?:--bail|-b)$/.test(argument))
  if (bail > 0 && /^\d+$/.test(process.argv[bail + 1])) process.argv.splice(bail + 1, 1)
  const narrows = only && !given.includes('--filter')
  const dropped = `watch|watchAll|bail|json${narrows ? '|coverage|collectCoverage|passWithNoTests' : ''}`
  editArguments(new RegExp(`^(?:-b|--(?:${dropped})(?:=.*)?)$`), [
    '--no-bail',
    '--json',
    ...(at < 0 ? [`--outputFile=${report}`] : []),
    ...(narrows ? narrowing(script) : []),
  ])
}
