import type { GitStore } from './git-store.js'

const LARGEST_PATCH = 500_000

/** What `head` changed since it left `base`, in the shape of REST's file lists. */
export function changedFiles(store: GitStore, base: string, head: string) {
  const range = `${base}...${head}`
  const fields = store.ask('diff', '-M', '--raw', '-z', range)?.split('\0') ?? []
  const patches = store.ask('diff', '-M', range)?.split(/^diff --git /m) ?? []
  const files = []
  for (let field = 0, section = 1; field < fields.length - 1;) {
    const [, , , , [letter]] = fields[field++].split(' ')
    // A rename lists the old name first.
    if (letter === 'R') field++
    // Git prints a change of type as a deletion and an addition.
    const sections = patches.slice(section, section + (letter === 'T' ? 2 : 1))
    section += sections.length
    const patch = sections
      .map((text) => /(?<=\n)@@ .*/s.exec(text)?.[0] ?? '')
      .join('')
      .replace(/\n$/, '')
    const [additions, deletions] = [/\n\+/g, /\n-/g].map((sign) => patch.match(sign)?.length ?? 0)
    files.push({
      filename: fields[field++],
      additions,
      deletions,
      patch: patch && patch.length <= LARGEST_PATCH ? patch : undefined,
    })
  }
  return files
}
