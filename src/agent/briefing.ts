import { posix } from 'node:path'
import type { Citation } from '../core/citation.js'
import { groupBy, uniqueBy } from '../core/collections.js'
import { stripHidden } from '../core/text/hidden.js'
import { blocks } from '../core/text/markdown.js'
import { count } from '../core/text/text.js'
import type { Checkout } from '../workspace/checkout.js'
import { tagged } from './prompt-parts.js'
import type { Reader } from './reader.js'

const GUIDANCE = [
  /^AGENTS\.md$/i,
  /^CLAUDE\.md$/i,
  /^(?:\.github\/|docs\/)?CONTRIBUTING(?:\.\w+)?$/i,
  /^README(?:\.\w+)?$/i,
]
const LINES_AROUND = 40

/**
 * The repo's layout and its guidance, sent with the first request to save the turns that finding them would take.
 * Guidance is read at `baseSha`, so that a pull request cannot rewrite the rules it is judged by.
 */
export async function repoBriefing(checkout: Checkout, baseSha: string, maxChars: number): Promise<string> {
  const baseFiles = await checkout.files(baseSha)
  const paths = GUIDANCE.flatMap((pattern) => baseFiles.find((path) => pattern.test(path)) ?? [])
  const documents = await Promise.all(
    paths.map(async (path) => ({ path, text: stripHidden(await checkout.show(baseSha, path)).trim() })),
  )
  let room = maxChars
  const guidance = uniqueBy(documents, ({ text }) => text).map(({ path, text }, index, all) => {
    const share = Math.floor(room / (all.length - index))
    const kept = text.length <= share ? text : `${text.slice(0, Math.max(text.lastIndexOf('\n', share), 0))}\n[cut]`
    room -= kept.length
    return `${path}:\n${kept}`
  })
  return blocks([
    `Repo: ${checkout.repo}`,
    tagged('files', fileMap(await checkout.files(), maxChars * 2)),
    tagged('guidance', blocks(guidance)),
  ])
}

/** Files by folder. In a large repo the deepest folders give way to counts until it fits. */
export function fileMap(files: string[], maxChars: number): string {
  const render = (depth: number): string => {
    const folders = groupBy(files, (file) =>
      posix
        .dirname(file)
        .split('/')
        .slice(0, depth + 1)
        .join('/'),
    )
    const rows = [...folders].map(([folder, members]) => {
      const open = folder === '.' || folder.split('/').length <= depth
      if (!open) return `${folder}/ (${count(members.length, 'file')})`
      return `${folder}/: ${members.map((file) => posix.basename(file)).join(', ')}`
    })
    return rows.join('\n')
  }
  let map = ''
  for (const depth of [12, 6, 4, 3, 2, 1, 0]) {
    map = render(depth)
    if (map.length <= maxChars) return map
  }
  return `${map.slice(0, maxChars)}\n[cut; use search with a glob]`
}

/** The code around some lines, counted as read. Places that do not exist are passed over. */
export async function citedCode(reader: Reader, citations: Citation[], maxChars: number): Promise<string> {
  const excerpts: string[] = []
  let room = maxChars
  for (const { path, line } of citations) {
    if (room < 300 || reader.saw({ path, line })) continue
    // Lines average some 40 characters, and the cited one has to be inside what fits.
    const from = Math.max(line - Math.min(LINES_AROUND, Math.floor(room / 80)), 1)
    const excerpt = await reader.excerpt(path, from, from + 2 * LINES_AROUND, room).catch(() => '')
    excerpts.push(excerpt)
    room -= excerpt.length
  }
  return tagged('code', blocks(excerpts))
}
