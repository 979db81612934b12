import { parseBlocks, parseInline } from './markdown-parser.js'

const IMG_TAG = /<img\b[^<>]*?\ssrc=["']?([^\s"'<>]+)/gi

/** The address of each image that some Markdown shows, in order and once each. Code shows none. */
export function imageUrlsIn(markdown: string): string[] {
  const env = {}
  const urls = parseBlocks(markdown, env)
    .flatMap((token) => (token.type === 'inline' ? parseInline(token.content, env) : [token]))
    .flatMap((token) => {
      if (token.type === 'image') return [String(token.attrGet('src'))]
      return token.type.startsWith('html_') ? imageUrlsInHtml(token.content) : []
    })
  return [...new Set(urls.filter(Boolean))]
}

export function imageUrlsInHtml(html: string): string[] {
  return [...html.matchAll(IMG_TAG)].map(([, url = '']) => url.replaceAll('&amp;', '&'))
}
