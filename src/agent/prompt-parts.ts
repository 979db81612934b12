import type { Secrets } from '../core/secrets/secrets.js'
import { clip, oneLine } from '../core/text/text.js'

/** Wraps a part of a prompt in a tag. The content cannot open or close the four tags that say what is trusted. */
export function tagged(tag: string, content: string | undefined): string {
  if (!content) return ''
  return `<${tag}>\n${content.replace(/<(?=[\s/]*(?:untrusted|maintainer|task|guidance)\b)/gi, '&lt;')}\n</${tag}>`
}

/** Issues or pull requests by number and title, or nothing if there are none. It belongs inside `untrusted`. */
export function titleList(heading: string, items: { number: number; title: string }[], secrets: Secrets): string {
  const lines = items.map(({ number, title }) => `#${number} ${clip(oneLine(secrets.cleanPlain(title)), 120)}`)
  return lines.length > 0 ? [heading, ...lines].join('\n') : ''
}
