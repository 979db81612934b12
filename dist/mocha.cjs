// Mocha takes only one reporter, so this listens to its runner beside the project's.
const { claim, editArguments, emit, explain, only } = require('./shared.cjs')

function identify(test) {
  const names = test.titlePath ? test.titlePath() : [test.fullTitle()]
  return { names, file: test.file || (test.parent && test.parent.file) }
}

function listen(runner) {
  const passed = new WeakSet()
  runner.on('test', (test) => emit({ ...identify(test), status: 'started' }))
  runner.on('pending', (test) => emit({ ...identify(test), status: 'skipped' }))
  runner.on('pass', (test) => {
    passed.add(test)
    emit({ ...identify(test), status: 'passed' })
  })
  runner.on('fail', (failed, error) => {
    const ofOneTest = failed.type === 'hook' && /^"\w+ each"/.test(failed.title)
    const test = ofOneTest ? failed.ctx && failed.ctx.currentTest : failed.type !== 'hook' && failed.parent && failed
    if (test) emit({ ...identify(test), status: 'failed', failure: explain(error), amends: passed.has(test) })
    else emit({ file: failed.file, status: 'unloaded', failure: `${failed.title}: ${explain(error)}` })
  })
}

module.exports = (script) => {
  const Mocha = require(script.replace(/\/bin\/[^/]+$|\/lib\/cli\/[^/]+$/, ''))
  const { prototype } = Mocha.Mocha || Mocha.default || Mocha
  editArguments(/^(?:--watch|-w)$/, [])
  // Not claimed yet, as this process may only start the real one with other Node flags.
  let ours
  const isOurs = (mocha) => {
    if (!ours && claim()) ours = mocha
    return ours === mocha
  }

  for (const method of ['loadFiles', 'loadFilesAsync'].filter((name) => prototype[name])) {
    const load = prototype[method]
    prototype[method] = function (...given) {
      if (!isOurs(this)) return load.apply(this, given)
      let file
      const fail = (error) => {
        emit({ file, status: 'unloaded', failure: explain(error) })
        throw error
      }
      // Every file is loaded, as any may hold a root hook. The tests of the others are then dropped.
      const narrow = () => {
        const isWanted = (one) => !only || only.includes(one.file)
        this.suite.suites = this.suite.suites.filter(isWanted)
        this.suite.tests = this.suite.tests.filter(isWanted)
      }
      this.suite.on('pre-require', (_globals, name) => {
        file = name
      })
      this.suite.bail(false)
      try {
        const loading = load.apply(this, given)
        return loading ? loading.then(narrow, fail) : narrow()
      } catch (error) {
        return fail(error)
      }
    }
  }

  const { run } = prototype
  prototype.run = function (...given) {
    if (isOurs(this)) {
      if (only && this.options.parallel) this.files = this.files.filter((file) => only.includes(file))
      // Mocha hands its runner to the reporter before the first test.
      const Reporter = this._reporter
      this._reporter = new Proxy(Reporter, {
        construct(_target, [runner, ...rest]) {
          listen(runner)
          return new Reporter(runner, ...rest)
        },
      })
    }
    return run.apply(this, given)
  }
}
