import { readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'

const BUILD_OUTPUT = /(?:^|\/)(?:node_modules|target|__pycache__)\//

/** A project on disk, as a repo's files. */
export function filesIn(root: string): Record<string, string> {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !BUILD_OUTPUT.test(path))
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]))
}
