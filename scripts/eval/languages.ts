/** How each language's project is checked, and how a hidden test is written out and run. */
export const LANGUAGES = {
  javascript: {
    probe: 'node --version',
    check: 'node --test',
    hiddenFile: 'test/hidden.test.js',
    wrap: (body: string) => `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createApp } from '../src/app.js'

test('hidden', () => {
${body}})
`,
    grade: 'node --test --test-reporter=tap test/api.test.js test/hidden.test.js',
    passLine: /^ *ok \d+ - hidden$/m,
  },
  python: {
    probe: "python3 -c 'import sys; assert sys.version_info >= (3, 10)'",
    check: 'python3 -m unittest',
    hiddenFile: 'tests/test_hidden.py',
    wrap: (body: string) => `import unittest
from ledger.app import App

class Hidden(unittest.TestCase):
    def test_hidden(self):
${body.replace(/^(?=.)/gm, ' '.repeat(8))}`,
    grade: 'python3 -m unittest --verbose --buffer tests.test_api tests.test_hidden',
    passLine: /^test_hidden .* ok$/m,
  },
  rust: {
    probe: 'cargo --version && cc --version',
    check: 'cargo test --offline',
    hiddenFile: 'tests/hidden.rs',
    wrap: (body: string) => `use shortlinks::App;

#[test]
fn hidden() {
${body}}
`,
    grade: 'cargo test --offline --test api --test hidden',
    passLine: /^test hidden \.\.\. ok$/m,
  },
}
