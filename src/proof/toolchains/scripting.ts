import { posix } from 'node:path'
import type { Detector } from './project.js'
import { ifItCan, readFirst } from './project.js'

export const ruby: Detector = async (project) => {
  const { files } = project
  const has = (pattern: RegExp): boolean => files.some((file) => pattern.test(file))
  const bundled = files.includes('Gemfile')
  if (!bundled && !has(/^(?:Rakefile|[^/]+\.gemspec)$/)) return undefined
  const exec = bundled ? 'bundle exec ' : ''
  const setup = bundled ? 'bundle install' : undefined
  const declared = await Promise.all(
    files.filter((file) => /^(?:Gemfile|[^/]+\.gemspec)$/.test(file)).map((file) => project.read(file)),
  )
  const usesRspec = files.includes('.rspec') || /rspec/.test(declared.join()) || !/minitest/.test(declared.join())
  if (has(/^spec\/.*_spec\.rb$/) && usesRspec) return { setup, tests: [`${exec}rspec`] }
  if (!has(/^(?:test|spec)\/.*\.rb$/)) return { setup }
  if (files.includes('bin/rails')) return { setup, tests: ['bin/rails test'] }
  const hasTask = /TestTask|task[ (]+[:'"]?test\b/.test(await readFirst(project, 'Rakefile'))
  if (hasTask && (!bundled || /\brake\b/.test(declared.join()))) return { setup, tests: [`${exec}rake test`] }
  const all = 'Dir["./{test,spec}/**/{test_*,spec_*,*_test,*_spec}.rb"].sort.each { |file| require file }'
  return { setup, tests: [`${exec}ruby -Ilib -Itest -Ispec -e '${all}'`] }
}

export const php: Detector = async ({ files, read }) => {
  if (!files.includes('composer.json')) return undefined
  const manifest = await read('composer.json')
  const runner = [
    ['"pestphp/pest"', 'pest'],
    ['"phpunit/phpunit"', 'phpunit'],
    ['"symfony/phpunit-bridge"', 'simple-phpunit'],
  ].find(([name = '']) => manifest.includes(name))?.[1]
  const isConfigured = files.some((file) => /^phpunit(?:\.dist)?\.xml(?:\.dist)?$/.test(file))
  const folder = isConfigured ? '' : ` ${files.some((file) => file.startsWith('test/')) ? 'test' : 'tests'}`
  const setting = (name: string): string | undefined =>
    new RegExp(`"${name}"\\s*:\\s*"([\\w./-]+)"`).exec(manifest)?.[1]
  const programs = setting('bin-dir') ?? posix.join(setting('vendor-dir') ?? 'vendor', 'bin')
  // Where the manifest names no runner, another package may bring PHPUnit. If not, it is the one on PATH.
  const program = runner ? posix.join(programs, runner) : `PATH=${programs}:$PATH phpunit`
  const safely = '--no-interaction --no-scripts --no-plugins'
  return {
    setup: 'composer install --no-interaction --no-progress',
    reinstall: `{ composer install ${safely} || composer update ${safely}; }`,
    // The class map that setup made lacks the classes that a change adds.
    builds: /"classmap(?:-authoritative)?"/.test(manifest)
      ? ['composer dump-autoload --no-interaction --no-scripts']
      : [],
    tests: runner || isConfigured ? [`${program}${folder}`] : [],
  }
}

export const deno: Detector = async (project) => {
  const config = await readFirst(project, 'deno.json', 'deno.jsonc')
  if (!config) return undefined
  const hasTests = project.files.some((file) => /(?:^|[/._])test\.[cm]?[jt]sx?$/.test(file))
  const hasTask = /"tasks"\s*:\s*\{[\s\S]*"test"\s*:\s*(?:"|\{[^}]*"(?:command|dependencies)")/.test(config)
  return {
    setup: `deno install && ${ifItCan('deno test --no-run')}`,
    reinstall: 'deno install',
    tests: hasTask ? ['deno task test'] : hasTests ? ['deno test --allow-all'] : [],
  }
}
