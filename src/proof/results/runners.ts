import type { Reader } from './formats/reader.js'

/** How one runner, or one language's runners, are made to leave a report. */
export interface Runner {
  /** Files that are put in `$hooks`, by name. The bundler follows each URL. */
  hooks?: Record<string, URL>
  /** A hook that is called in a Node process with this main script or variable, or once this module has loaded. */
  node?: { script?: RegExp; variable?: string; module?: RegExp; hook: string }
  /** Bash that sets the environment. It is run again in each shim, as a script may have replaced a variable. */
  environment?: string
  /** Programs to stand in front of, with bash that may change `arguments` or run `"$real"` itself. See shared.sh. */
  shims?: Record<string, string>
  /** JUnit files that it leaves in the tree, in a repo that has a file like `when`. There, bash is run `before` and `after`. */
  leaves?: { when: RegExp; globs: string[]; before?: string; after?: string }
  /** Readers, by the extension of the report. `stdout` and `stderr` are the command's own output. */
  reads?: Record<string, () => Promise<{ read: Reader }>>
}

const justEnvironment = (programs: string): Record<string, string> =>
  Object.fromEntries(programs.split(' ').map((program) => [program, '']))

export const RUNNERS: Record<string, Runner> = {
  'any hook': { reads: { events: () => import('./formats/events.js') } },
  'any shim': { hooks: { 'shared.sh': new URL('./hooks/shared.sh', import.meta.url) } },
  'any JUnit report': {
    reads: { junit: () => import('./formats/junit.js'), named: () => import('./formats/junit.js') },
  },
  'any TAP': { reads: { stdout: () => import('./formats/tap.js') } },
  'any compiler': {
    reads: { stdout: () => import('./formats/compiler.js'), stderr: () => import('./formats/compiler.js') },
  },
  'task caches': { environment: 'export TURBO_FORCE=true TURBO_ENV_MODE=loose NX_SKIP_NX_CACHE=true NX_DAEMON=false' },
  Node: {
    hooks: {
      'preload.cjs': new URL('./hooks/preload.cjs', import.meta.url),
      'chain.cjs': new URL('./hooks/chain.cjs', import.meta.url),
      'shared.cjs': new URL('./hooks/shared.cjs', import.meta.url),
    },
    environment: String.raw`prepend NODE_OPTIONS ' ' "--require \"$hooks/preload.cjs\""`,
    shims: justEnvironment('node'),
  },
  'node:test': {
    hooks: {
      'node-test.cjs': new URL('./hooks/node-test.cjs', import.meta.url),
      'node-reporter.cjs': new URL('./hooks/node-reporter.cjs', import.meta.url),
    },
  },
  mocha: {
    hooks: { 'mocha.cjs': new URL('./hooks/mocha.cjs', import.meta.url) },
    node: { script: /\/mocha\/(?:bin\/_?mocha(?:\.c?js)?|lib\/cli\/cli\.c?js)$/, hook: 'mocha.cjs' },
  },
  jest: {
    hooks: {
      'jest.cjs': new URL('./hooks/jest.cjs', import.meta.url),
      'jest-filter.cjs': new URL('./hooks/jest-filter.cjs', import.meta.url),
    },
    node: { script: /\/(?:jest(?:-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/, hook: 'jest.cjs' },
    reads: { jest: () => import('./formats/jest.js') },
  },
  vitest: {
    hooks: {
      'vitest.cjs': new URL('./hooks/vitest.cjs', import.meta.url),
      'vitest-reporter.mjs': new URL('./hooks/vitest-reporter.mjs', import.meta.url),
    },
    node: { script: /\/vitest\/vitest\.mjs$/, hook: 'vitest.cjs' },
  },
  AVA: {
    hooks: { 'ava.cjs': new URL('./hooks/ava.cjs', import.meta.url) },
    node: { script: /\/ava\/(?:entrypoints\/)?cli\.m?js$/, hook: 'ava.cjs' },
  },
  tape: {
    hooks: { 'tape.cjs': new URL('./hooks/tape.cjs', import.meta.url) },
    node: { module: /\/tape\/lib\/results\.js$/, hook: 'tape.cjs' },
  },
  'node-tap': {
    hooks: { 'tap.cjs': new URL('./hooks/tap.cjs', import.meta.url) },
    node: { script: /\/tap\/(?:bin\/run\.js|dist\/esm\/run\.mjs)$/, variable: 'TAP_CHILD_ID', hook: 'tap.cjs' },
    reads: { tap: () => import('./formats/tap.js') },
  },
  'pytest and unittest': {
    hooks: {
      'sitecustomize.py': new URL('./hooks/sitecustomize.py', import.meta.url),
      'feedback_shared.py': new URL('./hooks/feedback_shared.py', import.meta.url),
      'feedback_pytest.py': new URL('./hooks/feedback_pytest.py', import.meta.url),
      'feedback_unittest.py': new URL('./hooks/feedback_unittest.py', import.meta.url),
    },
    environment: 'prepend PYTHONPATH : "$hooks"',
    shims: justEnvironment('python python3 pytest coverage uv poetry pdm hatch'),
  },
  tox: {
    // It passes on only the variables that it is told to. The first is for tox 3.
    environment: `prepend TOX_TESTENV_PASSENV ' ' 'FEEDBACK_RECORDING PYTHONPATH'
      for section in testenv env_run_base tool.tox.env_run_base; do
        for name in FEEDBACK_RECORDING PYTHONPATH; do prepend TOX_OVERRIDE ';' "$section.pass_env+=$name"; done
      done`,
  },
  bun: {
    hooks: { 'bun.sh': new URL('./hooks/bun.sh', import.meta.url) },
    shims: { bun: '[[ "$* " =~ ^(--bun )?"test " ]] && source "$hooks/bun.sh"' },
    reads: { bun: () => import('./formats/bun.js') },
  },
  deno: {
    hooks: { 'deno.sh': new URL('./hooks/deno.sh', import.meta.url) },
    shims: { deno: 'source "$hooks/deno.sh"' },
  },
  Go: {
    hooks: { 'go.sh': new URL('./hooks/go.sh', import.meta.url) },
    shims: { go: '[[ $1 == test && " $* " != *" -c "* ]] && source "$hooks/go.sh"' },
    reads: { go: () => import('./formats/go.js') },
  },
  Cargo: {
    hooks: { 'cargo.sh': new URL('./hooks/cargo.sh', import.meta.url) },
    shims: { cargo: '[[ "$* " =~ ^([-+][^ ]+ )*(test|t)" " ]] && source "$hooks/cargo.sh"' },
    reads: { cargo: () => import('./formats/cargo.js') },
  },
  Maven: {
    leaves: {
      when: /(?:^|\/)pom\.xml$/,
      globs: ['**/target/{surefire,failsafe}-reports/TEST-*.xml'],
      // One red test would otherwise hide every later module. So Maven goes on, and the status is set afterwards.
      before: `prepend MAVEN_OPTS ' ' -Dmaven.test.failure.ignore=true
        [[ $FEEDBACK_CLASSES ]] && prepend MAVEN_OPTS ' ' \\
          "-Dtest=\${FEEDBACK_CLASSES// /*,}* -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"`,
      after: `[[ $status == 0 ]] && grep -qsE 'for the individual test results|There was a timeout' "$reports/output.stdout" && status=1`,
    },
  },
  Gradle: {
    hooks: { 'feedback.gradle': new URL('./hooks/feedback.gradle', import.meta.url) },
    leaves: {
      when: /\.gradle(?:\.kts)?$/,
      globs: ['**/build/test-results/**/TEST-*.xml'],
      before: `prepend GRADLE_OPTS ' ' '-Dorg.gradle.caching=false -Dorg.gradle.continue=true'
        mkdir -p ~/.gradle/init.d && cp "$hooks/feedback.gradle" ~/.gradle/init.d`,
    },
  },
  'RSpec and minitest': {
    hooks: { 'feedback.rb': new URL('./hooks/feedback.rb', import.meta.url) },
    // RUBYOPT has no way to quote a space.
    environment: `[[ $hooks == *' '* ]] || prepend RUBYOPT ' ' "-r$hooks/feedback.rb"`,
    shims: justEnvironment('ruby bundle rake rspec'),
  },
  PHPUnit: {
    hooks: {
      'phpunit.php': new URL('./hooks/phpunit.php', import.meta.url),
      'phpunit.ini': new URL('./hooks/phpunit.ini', import.meta.url),
    },
    // An empty entry stands for PHP's own folder.
    environment:
      'export FEEDBACK_HOOKS=$hooks; [[ $PHP_INI_SCAN_DIR == *"$hooks"* ]] || export PHP_INI_SCAN_DIR+=:$hooks',
  },
  '.NET': {
    hooks: { 'dotnet.sh': new URL('./hooks/dotnet.sh', import.meta.url) },
    shims: { dotnet: '[[ $1 == test ]] && source "$hooks/dotnet.sh"' },
    reads: { trx: () => import('./formats/trx.js') },
  },
  CTest: { environment: 'export CTEST_OUTPUT_ON_FAILURE=1', reads: { stdout: () => import('./formats/ctest.js') } },
}
