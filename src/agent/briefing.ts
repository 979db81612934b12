import { posix } from 'node:path'
import { blocks } from '../core/text/markdown.js'
import { count } from '../core/text/text.js'
import type { Checkout } from '../workspace/checkout.js'
import { readGuidance } from './guidance.js'
import { tagged } from './prompt-parts.js'

const FILE_MAP_CHARS = 1200
/** Tried in order. Each is how many levels of folders are shown, and the most files that a folder lists by name. */
const MAP_DETAIL = [
  [12, 1000],
  [12, 30],
  [3, 20],
  [2, 20],
  [1, 20],
  [1, 0],
] as const

/** The repo's layout and its guidance, sent with the first request to save the turns that finding them would take. */
export async function repoBriefing(checkout: Checkout, baseSha: string, guidanceChars: number): Promise<string> {
  const files = (await checkout.files()).filter((path) => !/(?:^|\/)\./.test(path))
  return blocks([
    `Repo: ${checkout.repo}`,
    tagged('files', fileMap(files, FILE_MAP_CHARS)),
    tagged('guidance', await readGuidance(checkout, baseSha, guidanceChars)),
  ])
}

/** Lists files by folder. If that is too long, large folders show only a count, and then deep folders are merged. */
export function fileMap(files: string[], maxChars: number): string {
  const render = (depth: number, mostNamed: number): string => {
    const folders = Map.groupBy(files, (file) => posix.dirname(file).split('/').slice(0, depth).join('/'))
    const rows = [...folders].map(([folder, members]) =>
      members.length > mostNamed
        ? `${folder}/ (${count(members.length, 'file')})`
        : `${folder}/: ${members.map((file) => posix.relative(folder, file)).join(', ')}`,
    )
    return rows.join('\n')
  }
  let map = ''
  for (const [depth, mostNamed] of MAP_DETAIL) {
    map = render(depth, mostNamed)
    if (map.length <= maxChars) return map
  }
  return `${map.slice(0, maxChars)}\n[cut; use search with a glob]`
}
