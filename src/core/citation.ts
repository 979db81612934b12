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

/** The first few things in a text that look like a file, at the line given or else at the top. Some may not exist. */
export function citationsIn(text: string): Citation[] {
  return [...text.matchAll(/(?<![\w./-])([\w./-]{0,200}\w)(?::([1-9]\d{0,6})\b)?/g)]
    .filter(([, path = '', line]) => line || /\w\.[a-z]\w*$/i.test(path))
    .slice(0, 30)
    .map(([, path = '', line = 1]) => ({ path, line: Number(line) }))
}
