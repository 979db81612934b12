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
