import { z } from 'zod'

export const citationSchema = z.object({ path: z.string(), line: z.number().int().positive() })

export type Citation = z.infer<typeof citationSchema>

export function formatCitation({ path, line }: Citation): string {
  return `${path}:${line}`
}

/** A permanent link to the cited line. */
export function citationUrl(repoUrl: string, sha: string, { path, line }: Citation): string {
  return `${repoUrl}/blob/${sha}/${path.split('/').map(encodeURIComponent).join('/')}#L${line}`
}

/** The first 30 file paths in a text, such as `src/a.ts:12`, or `src/a.ts` for its line 1. Some may not exist. */
export function citationsIn(text: string): Citation[] {
  return [...text.matchAll(/(?<![\w./-])([\w./-]{0,200}\w)(?::([1-9]\d{0,6})\b)?/g)]
    .filter(([, path = '', line]) => line || /\w\.[a-z]\w*$/i.test(path))
    .slice(0, 30)
    .map(([, path = '', line = 1]) => ({ path, line: Number(line) }))
}
