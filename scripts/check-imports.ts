// Holds the import rule: imports go one way, no mode imports another, and each SDK has one owning folder.
import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import picomatch from 'picomatch'
import ts from 'typescript'

/** Node's own modules, less the one that starts processes. */
const NODE = 'node:!(child_process){,/*}'

/** What the files in each folder may import besides their own folder. The first row that fits a file counts. */
const MAY_IMPORT = {
  'src/core': 'zod markdown-it node:{crypto,path,timers/promises}',
  'src/record': 'src/core/** zod node:zlib',
  'src/action': `src/core/** ${NODE} zod p-limit undici-8 @actions/{core,cache,http-client}`,
  'src/github': `src/{core,record}/** ${NODE} p-limit image-size/types/* @actions/github @octokit/*`,
  'src/workspace': `src/core/** ${NODE} node:child_process p-limit @actions/exec`,
  'src/agent': `src/{core,workspace}/** ${NODE} zod @anthropic-ai/** google-auth-library`,
  'src/proof': `src/{core,record,workspace}/** ${NODE} zod picomatch fast-xml-parser tap-parser`,
  'src/change/publish': 'src/change/{*,admit/*,house-rules/titles.*} src/{core,record,github}/**',
  'src/change': `src/!(modes|action)/** ${NODE} zod picomatch`,
  'src/modes/*/': `src/modes/* src/!(modes)/** ${NODE} zod p-limit csv-parse/sync @exodus/bytes/*`,
  'src/modes': `src/*/** ${NODE} zod`,
  src: NODE,
}

function forbiddenImports(file: string): string[] {
  const rows = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
    const own = new RegExp(`^${folder.replace(/\/?$/, '/').replace('*', '[^/]+')}`).exec(file)?.[0]
    return own && picomatch([`${own}**`, ...allowed.split(' ')])
  })
  const isAllowed = rows.find(Boolean)
  return ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.map(({ fileName }) => (fileName.startsWith('.') ? posix.join(file, '..', fileName) : fileName))
    .filter((target) => !isAllowed(target))
}

for (const name of readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.ts'))) {
  for (const target of forbiddenImports(`src/${name}`)) {
    console.error(`src/${name} may not import ${target}. See docs/architecture.md.`)
    process.exitCode = 1
  }
}
