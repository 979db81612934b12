// Bundles src/ into dist/. With --check it writes nothing, and fails if dist/ differs from a fresh build.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import ncc from '@vercel/ncc'
import { transformSync } from 'esbuild'
import { thirdPartyLicenses } from './licenses.js'

const MAX_BYTES = 10_000_000

function fail(message: string): never {
  console.error(message)
  process.exit(1)
}

/** ncc minifies only the entry, and leaves the chunks that are loaded on demand. */
const minified = (name: string, source: string | Buffer) =>
  name.endsWith('.js') ? transformSync(source.toString(), { minify: true, keepNames: true }).code : source

const options = { minify: true, transpileOnly: true, quiet: true, cache: false }
// Left uncaught, an error would print megabytes of ncc's own minified source.
const { code, assets, stats } = await ncc(resolve('src/main.ts'), options).catch((error) => fail(error.message))
const bundled = [...stats.compilation.modules].flatMap((module) => module.modules ?? module)

const files = new Map<string, Buffer>([
  ...Object.entries(assets).map(([name, { source }]) => [name, Buffer.from(minified(name, source))]),
  ['index.js', Buffer.from(code)],
  ['licenses.txt', Buffer.from(thirdPartyLicenses(bundled.flatMap(({ resource }) => resource ?? [])))],
])
const size = [...files.values()].reduce((total, { length }) => total + length, 0)
if (size > MAX_BYTES) fail(`dist/ would be ${size} bytes, and the limit is ${MAX_BYTES}.`)

if (process.argv.includes('--check')) {
  const onDisk = existsSync('dist') ? readdirSync('dist') : []
  const same = (name: string) => onDisk.includes(name) && files.get(name)?.equals(readFileSync(join('dist', name)))
  const stale = [...new Set([...onDisk, ...files.keys()])].filter((name) => !same(name))
  if (stale.length > 0) fail(`dist/ does not match the source (${stale.join(', ')}). Run: npm run build`)
  console.log('dist/ matches the source.')
} else {
  rmSync('dist', { recursive: true, force: true })
  mkdirSync('dist')
  for (const [name, content] of files) writeFileSync(join('dist', name), content)
}
