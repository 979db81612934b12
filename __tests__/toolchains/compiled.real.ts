import { testRunners } from './expectations.js'
import { tool } from './sample.js'

const goTest = (name: string, body: string, imports = '') =>
  `package ${name}\nimport ("testing"; ${imports})\n${body}\n`

testRunners([
  {
    runner: 'Go',
    command: 'make test',
    path: tool('conda/bin'),
    files: {
      Makefile: 'test:\n\tCGO_ENABLED=0 go test -failfast ./...\n',
      'go.mod': 'module example.com/shop\ngo 1.20\n',
      'cart_test.go': goTest(
        'shop',
        `func TestCart(t *testing.T) {
          t.Run("totals", func(t *testing.T) { t.Errorf("got %d, want %d", 41, 42) })
          t.Run("adds", func(t *testing.T) {})
          t.Run("later", func(t *testing.T) { t.Skip() })
        }`,
      ),
      'page/page_test.go': goTest('page', 'func TestTurns(t *testing.T) {}'),
      'page/other_test.go': goTest('page', 'func TestCart(t *testing.T) {}'),
    },
    results: [
      'passed cart_test.go: TestCart/adds',
      'failed cart_test.go: TestCart/totals',
      'skipped cart_test.go: TestCart/later',
      'passed page/page_test.go: TestTurns',
      'passed page/other_test.go: TestCart',
    ],
    prints: /got 41, want 42\n/,
    unloadable: { 'page/broken_test.go': goTest('page', 'func TestBroken(t *testing.T) { missing() }') },
    exiting: {
      'quit_test.go': goTest(
        'shop',
        'func TestExits(t *testing.T) { println("leaving"); syscall.Exit(0) }',
        '"syscall"',
      ),
    },
    narrowTo: 'page/page_test.go',
  },
  {
    runner: 'Cargo',
    command: 'cargo --offline test --verbose --color always --workspace',
    files: {
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\nmembers = ["price-list"]',
      'src/lib.rs': 'mod cart;\n/// ```\n/// shop::open();\n/// ```\npub fn open() {}',
      'src/cart.rs': `#[cfg(test)] mod tests {
          #[test] #[should_panic] fn refuses() { panic!() }
          #[test] fn totals() { assert_eq!(41, 42) }
          #[test] #[ignore = "soon"] fn later() {}
        }`,
      'tests/shelf.rs': '#[test] fn holds() {}',
      'tests/page.rs': '#[test] fn turns() {}',
      'price-list/Cargo.toml': '[package]\nname = "shop-prices"\nversion = "0.1.0"\nedition = "2021"',
      'price-list/src/lib.rs': '#[test] fn rounds() {}',
      'price-list/tests/page.rs': '#[test] fn turns() {}',
    },
    results: [
      'passed src/cart.rs: cart::tests::refuses',
      'failed src/cart.rs: cart::tests::totals',
      'skipped src/cart.rs: cart::tests::later',
      'passed src/lib.rs: open (doctest)',
      'passed tests/page.rs: turns',
      'passed tests/shelf.rs: holds',
      'passed price-list/src/lib.rs: rounds',
      'passed price-list/tests/page.rs: turns',
    ],
    unloadable: { 'tests/broken.rs': '#[test] fn loads() { shop::missing() }' },
    exiting: {
      'tests/quit.rs':
        'use std::io::Write;\n#[test] fn exits() { std::io::stderr().write(b"leaving").ok(); std::process::exit(0) }',
    },
    narrowTo: 'tests/shelf.rs',
  },
  {
    runner: 'CTest',
    command: 'cmake -B build > /dev/null && make -C build all test',
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
        project(shop C)
        enable_testing()
        file(GLOB sources tests/*.c)
        foreach(source \${sources})
          get_filename_component(name \${source} NAME_WE)
          add_executable(\${name} \${source})
          add_test(NAME \${name} COMMAND \${name})
          set_tests_properties(\${name} PROPERTIES SKIP_RETURN_CODE 77)
        endforeach()`,
      'tests/adds.c': 'int main() { return 0; }',
      'tests/totals.c': '#include <assert.h>\nint main() { assert(41 == 42); }',
      'tests/later.c': 'int main() { return 77; }',
    },
    results: ['passed tests/adds.c: adds', 'failed tests/totals.c: totals', 'skipped tests/later.c: later'],
    unloadable: { 'tests/broken.c': 'int missing(); int main() { return missing(); }' },
  },
])
