import { uniqueBy } from '../core/collections.js'
import { stripHidden } from '../core/text/hidden.js'
import { blocks } from '../core/text/markdown.js'
import type { Checkout } from '../workspace/checkout.js'

// The parts of a repo's own documents that help to work in it.

const ABOUT_THE_WORK =
  /\b(?:test|style|convention|standard|lint|format|cod(?:e|ing)\b(?! of)|change ?(?:log|set)|structure|layout|architecture|scope|goals?|philosophy)/i
/** A heading in Markdown, or an underlined one as reStructuredText has too. */
const HEADING = /^(?=#{1,6} .|.+\n[-=~^]{3,}$)/m
const README_OPENING_CHARS = 400

const DOCUMENTS: [name: RegExp, helpful: (text: string) => string][] = [
  // These two are written for a model, so they are kept whole.
  [/^AGENTS\.md$/i, (text) => text],
  [/^CLAUDE\.md$/i, (text) => text],
  [/^(?:\.github\/|docs\/)?CONTRIBUTING(?:\.\w+)?$/i, (text) => blocks(partsAboutTheWork(text))],
  [/^README(?:\.\w+)?$/i, (text) => blocks([opening(text), ...partsAboutTheWork(text, /\b(?:scope|goals?)\b/i)])],
]

/** It is read at `baseSha`, so that a pull request cannot rewrite the guidance that it is judged by. */
export async function readGuidance(checkout: Checkout, baseSha: string, maxChars: number): Promise<string> {
  const files = await checkout.files(baseSha)
  const read = await Promise.all(
    DOCUMENTS.map(async ([name, helpful]) => {
      const path = files.find((file) => name.test(file))
      return { path, text: path ? helpful(withoutDecoration(await checkout.show(baseSha, path))) : '' }
    }),
  )
  const documents = uniqueBy(read, ({ text }) => text).filter(({ text }) => text)
  let room = maxChars
  return blocks(
    documents.map(({ path, text }, index) => {
      const kept = cutAtLine(text, room - README_OPENING_CHARS * (documents.length - index - 1))
      room -= kept.length
      return `From ${path}${baseSha === checkout.sha ? '' : ', as the base branch has it'}:\n${kept}`
    }),
  )
}

/** Badges, pictures, layout and the addresses of links say nothing to a model. */
function withoutDecoration(text: string): string {
  return stripHidden(text.replaceAll('\r', ''))
    .replace(/\[?!\[[^\]\n]*\](?:\([^)\n]*\)|\[[^\]\n]*\])?(?:\](?:\([^)\n]*\)|\[[^\]\n]*\]))?/g, '')
    .replace(/\[([^\]\n]*)\]\(http[^)\n]*\)/g, '$1')
    .replace(/<\/?(?:a|p|div|img|picture|source|br|h\d|table|tr|td)\b[^>\n]*>|^\.\. .*(?:\n +.*)*/gm, '')
    .replace(/\n\s*\n/g, '\n\n')
    .trim()
}

/** A document with no headings is kept whole. */
function partsAboutTheWork(text: string, heading = ABOUT_THE_WORK): string[] {
  const parts = text.split(HEADING)
  if (parts.length === 1) return heading === ABOUT_THE_WORK ? parts : []
  return parts.filter((part) => heading.test(part.split('\n', 1).join())).map((part) => part.trim())
}

function opening(text: string): string {
  return text.length <= README_OPENING_CHARS ? text : `${text.slice(0, README_OPENING_CHARS).replace(/\S*$/, '')}…`
}

function cutAtLine(text: string, max: number): string {
  if (text.length <= max) return text
  return `${text.slice(0, Math.max(text.lastIndexOf('\n', max), 0))}\n[cut]`
}
