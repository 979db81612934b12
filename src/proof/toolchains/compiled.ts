import { quote } from '../../workspace/quote.js'
import type { Detector } from './project.js'
import { ifItCan } from './project.js'

// Every run starts from the end of setup, so setup also compiles.

export const go: Detector = async ({ files }) => {
  if (!files.includes('go.mod')) return undefined
  const setup = `go mod download && ${ifItCan('go test -exec=true ./...')}`
  return { setup, reinstall: 'go mod download all', tests: ['go test ./...'] }
}

export const cargo: Detector = async ({ files }) => {
  if (!files.includes('Cargo.toml')) return undefined
  const test = 'cargo test --workspace --offline'
  const setup = `cargo fetch${files.includes('Cargo.lock') ? ' --locked' : ''} && ${ifItCan(`${test} --no-run`)}`
  return { setup, reinstall: 'cargo fetch', tests: [test] }
}

// Maven and Gradle download their test runner only when they start it, so setup starts it on a test that is not there.

export const maven: Detector = async ({ files }) => {
  if (!files.includes('pom.xml')) return undefined
  const mvn = `${files.includes('.mvn/wrapper/maven-wrapper.properties') && files.includes('mvnw') ? 'bash mvnw' : 'mvn'} -B`
  const none = "-Dtest='*#none' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
  return { setup: `${mvn} -ntp test ${none} -Dmaven.test.failure.ignore`, tests: [`${mvn} -o test`] }
}

export const gradle: Detector = async ({ files }) => {
  if (!files.some((file) => /^(?:build|settings)\.gradle(?:\.kts)?$/.test(file))) return undefined
  const hasWrapper = files.includes('gradlew') && files.includes('gradle/wrapper/gradle-wrapper.jar')
  const run = `${hasWrapper ? 'bash gradlew' : 'gradle'} --no-daemon`
  const setup = `${run} testClasses && ${ifItCan(`${run} test --tests none --continue`)}`
  return { setup, tests: [`${run} --offline test`] }
}

export const dotnet: Detector = async ({ files }) => {
  const solutions = files.filter((file) => /^[^/]+\.slnx?$/.test(file)).sort((a, b) => a.length - b.length)
  const testProjects = files.filter((file) => /test[^/]*\.(?:cs|fs|vb)proj$/i.test(file))
  const hasSolution = files.some((file) => /\.slnx?$/.test(file))
  const targets = (hasSolution ? solutions.slice(0, 1) : testProjects).map(quote)
  if (targets.length === 0) return undefined
  const setUp = (target: string): string =>
    `dotnet restore ${target} && ${ifItCan(`dotnet build ${target} --no-restore`)}`
  return {
    setup: targets.map(setUp).join(' && '),
    tests: targets.map((target) => `dotnet test ${target} --no-restore`),
  }
}

export const cmake: Detector = async ({ files, read }) => {
  const lists = files.includes('CMakeLists.txt') ? await read('CMakeLists.txt') : ''
  if (!/enable_testing|include\s*\(\s*CTest/i.test(lists)) return undefined
  const folder = files.some((file) => /^build(?:\/|$)/i.test(file)) ? 'cmake-build' : 'build'
  const switches = [...lists.matchAll(/^\s*option\s*\(\s*((?:\w+_)?(?:TESTS?|TESTING))\s/gim)]
    .map(([, name]) => ` -D${name}=ON`)
    .filter((flag) => !/DISABLE|SKIP|NO_|WITHOUT|FUZZ|PERF|BENCH|CUDA/i.test(flag))
  const build = `cmake --build ${folder} --parallel 4`
  // Configuring may copy headers or list the test files, and the build alone would go on using the base's.
  const refresh = `cmake -S . -B ${folder} -DFETCHCONTENT_FULLY_DISCONNECTED=ON --no-warn-unused-cli`
  // After a failed build, the programs that setup compiled would be tested in the change's place.
  return {
    setup: `cmake -S . -B ${folder}${switches.join('')} && ${ifItCan(build)}`,
    tests: [`${refresh} && ${build} && ctest --test-dir ${folder}`],
  }
}
