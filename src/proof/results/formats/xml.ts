import { XMLParser, XMLValidator } from 'fast-xml-parser'

export interface Element {
  tag: string
  attributes: Record<string, string | undefined>
  children: Element[]
  text: string
}

/** The parser's own shape: `{ [tag]: children, ':@': attributes }`, or `{ '#text': text }`. */
type Parsed = Record<string, unknown>

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  processEntities: { maxTotalExpansions: Infinity, maxExpandedLength: Infinity },
})

/** The document as one element. Throws if it is cut short, or declares entities, which could expand without end. */
export function parseXml(text: string): Element {
  const declares = /<!DOCTYPE/i.test(text) && withoutCdata(text).includes('<!DOCTYPE')
  if (declares || XMLValidator.validate(text) !== true) throw new Error('The XML is malformed.')
  return element({ document: parser.parse(text) })
}

function withoutCdata(text: string): string {
  return text.replace(/<!\[CDATA\[[\s\S]*?(?:\]\]>|$)/g, '')
}

function element(node: Parsed): Element {
  const tag = Object.keys(node).find((key) => key !== ':@') ?? ''
  const inside = node[tag] as Parsed[]
  return {
    tag,
    attributes: (node[':@'] ?? {}) as Element['attributes'],
    children: inside.filter((child) => !('#text' in child)).map(element),
    text: inside.map((child) => child['#text'] ?? '').join(''),
  }
}

export function descendants(parent: Element, tag: string): Element[] {
  return parent.children.flatMap((child) => (child.tag === tag ? child : descendants(child, tag)))
}
