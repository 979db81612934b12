import { remember } from '../collections.js'

/** A part of a text, from its first character to just after its last. */
export type Span = [from: number, to: number]

/** GitHub shows these tags as text. */
const ESCAPED = /\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>]/.source
// Matches a comment, a declaration such as `<!DOCTYPE>`, or a tag, as a browser reads them. Each also matches when it
// is never closed, so the rest of the text is not searched again from the next `<`.
const MARKUP = new RegExp(
  [
    /<!--(?:-?>|[\s\S]*?(?:--!?>|$))/.source,
    /<(?:[!?]|\/(?![a-z]))[^>]*>?/.source,
    `<(?!${ESCAPED})${/(\/?)([a-z][^\s/>]*)((?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)>?/.source}`,
  ].join('|'),
  'gi',
)
const ATTRIBUTE = /\s?[^\s/=]+(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|\S*))?/g
/** The attributes that are kept, as no sentence can hide in them: addresses, and layout such as `width="50%"`. */
const HARMLESS_ATTRIBUTE =
  /^\s?(?:open|(?:href|src|srcset)=\S*|(?:width|height|colspan|rowspan|start|border)=["']?\d{1,5}(?:%|px)?["']?|v?align=["']?(?:left|right|center|top|middle|bottom)["']?)$/i
/** The elements that GitHub draws. It drops every other tag. */
const DRAWN =
  /^(?:h[1-6r]|[abipqs]|br|strong|em|pre|code|img|tt|div|span|ins|del|su[bp]|[oud]l|li|d[td]|t(?:able|head|body|foot|[rdh])|blockquote|kbd|samp|var|ruby|rt|strike|summary|details|caption|figure|figcaption|abbr|cite|mark|small|time|wbr|picture|source)$/
/** GitHub does not show the text inside these elements either. */
const UNSHOWN_INSIDE = /^(?:svg|math|noscript|template|rp|video|audio|object|canvas)$/

/** Finds what a reader would not see in the pieces of HTML of one document, given in order. */
export class HiddenHtml {
  readonly spans: Span[] = []
  private readonly open = new Map<string, number[]>()

  /** Unless `strict`, a tag that reads as text, such as the end of `List<String>`, is kept. */
  constructor(private readonly strict: boolean) {}

  /** `at` is where the piece starts in the document, and `blockEnd` where its paragraph ends. */
  read(html: string, at: number, blockEnd: number): void {
    for (const { 0: whole, 1: slash = '', 2: name, 3: attributes = '', index } of html.matchAll(MARKUP)) {
      const [from, to] = [at + index, at + index + whole.length]
      // A comment or a quoted value that is left open swallows all that follows.
      const isOpen = whole.startsWith('<!--') ? !/--!?>$/.test(whole) : name && isQuoteOpen(attributes)
      if (isOpen) this.spans.push([from, Number.POSITIVE_INFINITY])
      else if (!name) this.spans.push([from, to])
      else if (this.strict && !DRAWN.test(name.toLowerCase()))
        this.drop(name.toLowerCase(), slash, [from, to], blockEnd)
      else if (DRAWN.test(name.toLowerCase()) || /["']/.test(attributes)) {
        this.dropAttributes(attributes, from + 1 + slash.length + name.length)
      }
    }
  }

  private drop(name: string, slash: string, [from, to]: Span, blockEnd: number): void {
    const index = this.spans.push([from, to]) - 1
    if (!UNSHOWN_INSIDE.test(name)) return
    const openers = remember(this.open, name, () => [])
    // An opening tag hides the rest of its paragraph. If a closing tag turns up, the span ends there instead.
    const span = this.spans[slash ? (openers.pop() ?? index) : index] as Span
    span[1] = slash ? to : blockEnd
    if (!slash) openers.push(index)
  }

  private dropAttributes(attributes: string, at: number): void {
    for (const { 0: attribute, index } of attributes.matchAll(ATTRIBUTE)) {
      if (!HARMLESS_ATTRIBUTE.test(attribute)) this.spans.push([at + index, at + index + attribute.length])
    }
  }
}

function isQuoteOpen(attributes: string): boolean {
  return [...attributes.matchAll(/=\s*(["'])[\s\S]*?(\1|$)/g)].some(([, , closing]) => !closing)
}
