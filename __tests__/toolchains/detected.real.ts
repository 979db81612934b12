// The detected commands, run for real: each tiny project must be set up and have its test named, with no input.
import { expect, test } from 'vitest'
import { testWorld } from '../support/test-world.js'
import { javaTest, MAVEN_SETTINGS, pom } from './maven.js'
import { tool } from './sample.js'

const NODE_TEST = "require('node:test')('adds', () => {})"
const pinned = (packageManager: string) => ({
  'package.json': JSON.stringify({ packageManager, scripts: { test: 'node --test' } }),
  'a.test.js': NODE_TEST,
})
const JAVA_TEST = { 'src/test/java/shop/CartTest.java': javaTest('CartTest', '@Test public void adds() {}') }
const JARS = "files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')"
const inFolder = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]))

test.each([
  ['pnpm, in a subfolder', inFolder('web', pinned('pnpm@9.14.2'))],
  [
    'Yarn 1, with a tool that asks for another Node',
    {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' }, devDependencies: { tool: 'file:./tool' } }),
      'tool/package.json': JSON.stringify({ name: 'tool', version: '1.0.0', engines: { node: '>=99' } }),
      'yarn.lock': '"tool@file:./tool":\n  version "1.0.0"\n',
      'a.test.js': NODE_TEST,
    },
  ],
  ['Yarn 4', pinned('yarn@4.9.2')],
  ['Deno', { 'deno.json': '{}', '.dvmrc': '2.5.0', 'a_test.ts': "Deno.test('adds', () => {})" }],
  ['Maven', { 'pom.xml': pom('shop'), ...JAVA_TEST }],
  ['Gradle', { 'build.gradle': `apply plugin: 'java'\ndependencies { testImplementation ${JARS} }`, ...JAVA_TEST }],
  [
    'minitest',
    {
      Gemfile: "gem 'minitest'",
      'test/cart_test.rb': "require 'minitest/autorun'\nclass CartTest < Minitest::Test\n def test_adds; end\nend",
    },
  ],
  ['RSpec', { Gemfile: "gem 'rspec'", 'spec/cart_spec.rb': "RSpec.describe('cart') { it('adds') {} }" }],
])('%s', async (_, files) => {
  const world = await testWorld({ repo: { files } })
  const job = {
    env: { PATH: `${tool('conda/bin')}:${process.env.PATH}`, DENO_NO_UPDATE_CHECK: '1' },
    homeFiles: { '.m2/settings.xml': MAVEN_SETTINGS },
  }
  const inputs = { mode: 'feature', target: 'check', 'anthropic-api-key': '', 'sandbox-env': 'DENO_NO_UPDATE_CHECK' }
  const run = await world.run(inputs, job)
  expect(run.result.repos[0], run.summary).toMatchObject({ outcome: 'ready', tests_found: 1, failing: [] })
})
