import type { Sample } from './sample.js'

const PYTHON = {
  // Debian's, which has pytest and its plugins.
  path: '/usr/bin',
  files: {
    'tests/__init__.py': '',
    'tests/test_cart.py': `import unittest
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_totals(self): self.assertEqual(41, 42)
    @unittest.skip("soon")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
`,
    'tests/test_page.py': 'import unittest\nclass Page(unittest.TestCase):\n    def test_turns(self): pass\n',
  },
  results: [
    'passed tests/test_cart.py: Cart > test_adds',
    'failed tests/test_cart.py: Cart > test_totals',
    'skipped tests/test_cart.py: Cart > test_later',
    'skipped tests/test_cart.py: Cart > test_known',
    'passed tests/test_page.py: Page > test_turns',
  ],
  unloadable: { 'tests/test_broken.py': 'import missing\n' },
  exiting: {
    'tests/test_a_quit.py': `import os, unittest
class Quit(unittest.TestCase):
    def test_exits(self):
        os.write(2, b"leaving")
        os._exit(0)
`,
  },
  narrowTo: 'tests/test_page.py',
}

export const SCRIPTING: Sample[] = [
  { runner: 'unittest', command: 'python3 -m unittest --failfast', ...PYTHON },
  { runner: 'pytest', command: 'PYTHONPATH=. pytest -x -s --junitxml=out.xml', reportGlobs: ['*.xml'], ...PYTHON },
  { runner: 'pytest with xdist', command: 'python3 -m pytest -n 2', ...PYTHON, narrowTo: undefined },
]
