import type { Allowance } from '../limits.js'
import { SourceError } from '../source.js'

/** UTF-8, or UTF-16 if it opens with a byte order mark. */
export async function readText(stream: AsyncIterable<Uint8Array>, allowance: Allowance): Promise<string> {
  const chunks: Uint8Array[] = []
  for await (const chunk of stream) {
    allowance.take('byte', chunk.length)
    chunks.push(chunk)
  }
  const bytes = Buffer.concat(chunks.splice(0))
  const { getBOMEncoding } = await import('@exodus/bytes/encoding-lite.js')
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
  } catch {
    throw new SourceError(
      'bad-encoding',
      'Its encoding is not UTF-8. It may be Windows-1252, Shift-JIS or a workbook. Save it as UTF-8: in Excel, as "CSV UTF-8".',
    )
  }
}
