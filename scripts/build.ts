import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import ncc from '@vercel/ncc'

const out = process.argv[2] ?? 'dist'
const { code, assets } = await ncc(resolve('src/main.ts'), {
  minify: true,
  transpileOnly: true,
  quiet: true,
  cache: false,
}).catch((error) => {
  // Left uncaught, Node would print megabytes of ncc's own minified source.
  console.error(error.message)
  process.exit(1)
})

rmSync(out, { recursive: true, force: true })
for (const [name, { source }] of Object.entries({ ...assets, 'index.js': { source: code } })) {
  mkdirSync(dirname(join(out, name)), { recursive: true })
  writeFileSync(join(out, name), source)
}
