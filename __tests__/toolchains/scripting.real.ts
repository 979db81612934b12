import { testRunners } from './expectations.js'
import { tool } from './sample.js'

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

const phpTest = (name: string, body: string) =>
  `<?php namespace Shop; class ${name} extends \\PHPUnit\\Framework\\TestCase { ${body} }`

testRunners([
  { runner: 'unittest', command: 'python3 -m unittest --failfast', ...PYTHON },
  { runner: 'pytest', command: 'PYTHONPATH=. pytest -x -s --junitxml=out.xml', reportGlobs: ['*.xml'], ...PYTHON },
  { runner: 'pytest with xdist', command: 'python3 -m pytest -n 2', ...PYTHON, narrowTo: undefined },
  {
    ...PYTHON,
    runner: 'unittest under tox',
    path: tool('conda/bin'),
    command: 'SHOP=open VIRTUALENV_NO_SEED=1 tox',
    files: {
      ...PYTHON.files,
      'tox.ini': `[testenv]
skip_install = true
pass_env = SHOP
list_dependencies_command = python -V
commands =
  python -c 'import os; os.environ["SHOP"]'
  python -m unittest`,
    },
  },
  {
    runner: 'RSpec',
    command: 'rspec --fail-fast',
    files: {
      '.rspec': '--format documentation',
      'spec/cart_spec.rb': `RSpec.describe 'cart' do
          it('totals') { expect(41).to eq 42 }
          it('adds') {}
          xit('later') {}
        end`,
      'spec/page_spec.rb': "RSpec.describe('page') { it('turns') {} }",
    },
    narrowTo: 'spec/page_spec.rb',
    results: [
      'passed spec/cart_spec.rb: cart > adds',
      'failed spec/cart_spec.rb: cart > totals',
      'skipped spec/cart_spec.rb: cart > later',
      'passed spec/page_spec.rb: page > turns',
    ],
    unloadable: { 'spec/broken_spec.rb': "require 'missing'" },
    exiting: { 'spec/a_spec.rb': "RSpec.describe('a') { it('exits') { warn 'leaving'; exit 0 } }" },
  },
  {
    runner: 'minitest',
    command: 'bundle install --local --quiet && bundle exec rake test',
    files: {
      Gemfile: "gem 'rake'\ngem 'minitest'",
      Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }",
      'test/cart_test.rb': `require 'minitest/autorun'
        class CartTest < Minitest::Test
          def test_totals; assert_equal 42, 41; end
          def test_later; skip; end
        end`,
      'test/page_test.rb': "require 'minitest/autorun'\ndescribe('page') { it('turns') { assert true } }",
    },
    narrowTo: 'test/page_test.rb',
    results: [
      'failed test/cart_test.rb: CartTest > test_totals',
      'skipped test/cart_test.rb: CartTest > test_later',
      'passed test/page_test.rb: page > turns',
    ],
    unloadable: { 'test/broken_test.rb': "require 'missing'" },
    exiting: { 'test/quit_test.rb': "describe('a') { it('exits') { warn 'leaving'; exit 0 } }" },
  },
  {
    runner: 'PHPUnit',
    command: 'COMPOSER_ALLOW_SUPERUSER=1 composer test',
    files: {
      'tests/CartTest.php': phpTest(
        'CartTest',
        `function testTotals() { $this->assertSame(42, 41); }
        function testAdds() { $this->assertTrue(true); }
        function testLater() { $this->markTestSkipped(); }`,
      ),
      'tests/PageTest.php': phpTest('PageTest', 'function testTurns() { $this->assertTrue(true); }'),
      'composer.json': JSON.stringify({ scripts: { test: 'phpunit --stop-on-failure tests' } }),
    },
    narrowTo: 'tests/PageTest.php',
    results: [
      'failed tests/CartTest.php: Shop.CartTest > testTotals',
      'passed tests/CartTest.php: Shop.CartTest > testAdds',
      'skipped tests/CartTest.php: Shop.CartTest > testLater',
      'passed tests/PageTest.php: Shop.PageTest > testTurns',
    ],
    unloadable: { 'tests/BrokenTest.php': '<?php class BrokenTest extends Missing {}' },
    exiting: {
      'tests/QuitTest.php': phpTest('QuitTest', 'function testExits() { fwrite(STDERR, "leaving"); exit(0); }'),
    },
  },
])
