import type { Reader } from './formats/reader.js'

/** How one runner, or one language's runners, are made to leave a report. */
export interface Runner {
  /** Files that are put in `$hooks`, by name. The bundler follows each URL. */
  hooks?: Record<string, URL>
  /** A hook that is called in a Node process with this main script or variable, or once this module has loaded. */
  node?: { script?: RegExp; variable?: string; module?: RegExp; hook: string }
  /** Bash that sets the environment. It is run again in each shim, as a script may have replaced a variable. */
  environment?: string
  /** Programs to stand in front of, with bash that may change `"$@"` or run `"$real"` itself. */
  shims?: Record<string, string>
  /** JUnit files that it leaves in the tree, in a repo that has a file like `when`. */
  leaves?: { when: RegExp; globs: string[] }
  /** Readers, by the extension of the report. `stdout` and `stderr` are the command's own output. */
  reads?: Record<string, () => Promise<{ read: Reader }>>
}

const justEnvironment = (programs: string): Record<string, string> =>
  Object.fromEntries(programs.split(' ').map((program) => [program, '']))

export const RUNNERS: Record<string, Runner> = {
  'any hook': { reads: { events: () => import('./formats/events.js') } },
  'any JUnit report': {
    reads: { junit: () => import('./formats/junit.js'), named: () => import('./formats/junit.js') },
  },
  'any TAP': { reads: { stdout: () => import('./formats/tap.js') } },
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
}
