import { testRunners } from './expectations.js'
import { javaTest, MAVEN_SETTINGS, pom } from './maven.js'
import { tool } from './sample.js'

const CART = 'cart/src/test/java/shop/CartTest.java'
const PAGE = 'page/src/test/java/shop/PageTest.java'

/** Two modules, of which the first has a red test. */
const MODULES = {
  files: {
    [CART]: javaTest(
      'CartTest',
      `@Test public void adds() {}
      @Test public void totals() { Assert.assertEquals(42, 41); }
      @Ignore @Test public void later() {}`,
    ),
    [PAGE]: javaTest('PageTest', '@Test public void turns() {}'),
  },
  results: [
    `passed ${CART}: shop.CartTest > adds`,
    `failed ${CART}: shop.CartTest > totals`,
    `skipped ${CART}: shop.CartTest > later`,
    `passed ${PAGE}: shop.PageTest > turns`,
  ],
  unloadable: {
    'page/src/test/java/shop/BrokenTest.java': javaTest('BrokenTest', '@Test public void a() { missing(); }'),
  },
  exiting: {
    'page/src/test/java/shop/QuitTest.java': javaTest(
      'QuitTest',
      '@Test public void exits() { System.err.println("leaving"); System.exit(0); }',
    ),
  },
  narrowTo: PAGE,
}

testRunners([
  {
    ...MODULES,
    runner: 'Maven',
    command: 'mvn -B -q -s settings.xml -Dmaven.repo.local="$HOME/repo" test',
    files: {
      ...MODULES.files,
      'pom.xml': pom('shop', '<packaging>pom</packaging><modules><module>cart</module><module>page</module></modules>'),
      'settings.xml': MAVEN_SETTINGS,
      'cart/pom.xml': pom('cart'),
      'page/pom.xml': pom('page'),
      'cart/target/surefire-reports/TEST-stale.xml': '<testsuite><testcase classname="Stale" name="old"/></testsuite>',
    },
  },
  {
    ...MODULES,
    runner: 'Gradle',
    path: tool('conda/bin'),
    command: 'gradle --offline --no-daemon test',
    files: {
      ...MODULES.files,
      'settings.gradle': "include 'cart', 'page'",
      'build.gradle': `subprojects {
        apply plugin: 'java'
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        test { failFast = true; testLogging.showStandardStreams = true }
      }`,
    },
    prints: /totals FAILED/,
  },
])
