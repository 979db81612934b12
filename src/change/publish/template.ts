import { stripHidden } from '../../core/text/hidden.js'
import * as md from '../../core/text/markdown.js'
import { parseBlocks } from '../../core/text/markdown-parser.js'
import type { Section } from '../proposal.js'
import { type Answers, answerTo, blockAnswer, inlineAnswer } from './answers.js'
import { fillIssueBlanks } from './issue-blanks.js'
import { bare, type HeadedText, splitAtHeadings } from './sections.js'

const SUMMARY =
  /^(?:(?:pr|pull request|branch|change) )?(?:what$|what (?:does )?this|summary|description|overview|describe your change)/

/** The headings under which templates ask for what one of our sections says. */
const ALSO_CALLED: Record<string, RegExp> = {
  What: SUMMARY,
  Summary: SUMMARY,
  Why: /^(?:why|motivation|rationale)\b/,
  Changes: /^(?:(?:proposed|key|list of) )?changes(?: made| introduced)?$|^what changed$/,
  Verification:
    /^(?:verification|validation|testing|tests|test plan|checks and tests|how (?:.* )?test(?:ed)?(?: .*)?)$/,
}

/** A value on the line of its label: `**Version:** 1.x`, `- **Version:**`, or a table row of two cells. */
const FIELD = /^((?:[-*] +)?\*\*([^*\n]+)\*\*:?|\|([^|\n]+)\|)[^|\n]*(?:(\|) *)?$/gm
const EMPTY_FENCE = /^(`{3,}[\w-]*)\n\s*^`{3,}$/m
/** An answer that is shorter stays on the line of its bold label. */
const FIELD_CHARS = 80

/**
 * The repo's template, filled in. Each of our sections goes under the heading that asks for it, or else follows the one
 * before. The model's answers go under the other headings. No box is ticked: each is a promise that only a person can make.
 */
export function withTemplate(ours: Section[], template = '', answers: Answers = [], issueLine?: string): string {
  const blanks = fillIssueBlanks(stripHidden(template), issueLine)
  const parts = splitAtHeadings(tidy(blanks.text))
  const keep = blanks.filled ? issueLine : undefined
  const twins = new Map<HeadedText, string>()
  const written = new Map<HeadedText | undefined, string[]>()
  let place: HeadedText | undefined
  for (const [index, { heading, body }] of ours.entries()) {
    const text = md.blocks([body, index === 0 && !blanks.filled && issueLine])
    const twin = parts.find((part) => !twins.has(part) && asksFor(part, heading))
    if (twin) twins.set(twin, text)
    else written.set(place, [...(written.get(place) ?? []), `${levelOf(place ?? parts[1])} ${heading}\n\n${text}`])
    place = twin ?? place
  }
  // A second heading that asks the same has been answered already.
  for (const part of parts) {
    if (!twins.has(part) && ours.some(({ heading }) => asksFor(part, heading))) twins.set(part, '')
  }
  const said = bare(ours.map(({ body }) => body).join(' '))
  const fresh = answers.filter(({ text }) => text.length < 30 || !said.includes(bare(text)))
  return md.blocks([
    ...(written.get(undefined) ?? []),
    ...parts.flatMap((part) => [filledIn(part, twins.get(part), fresh, keep), ...(written.get(part) ?? [])]),
  ])
}

function filledIn(
  { line, heading, text }: HeadedText,
  ours: string | undefined,
  answers: Answers,
  issueLine?: string,
): string {
  const holdsIssue = (piece: string): boolean => issueLine !== undefined && piece.includes(issueLine)
  const rest = text.replace(FIELD, (field, start: string, bold = '', cell = '', end = '') => {
    const answer = holdsIssue(field) ? undefined : answerTo(bold || cell, answers)
    return answer ? `${start} ${inlineAnswer(bold || cell, answer)} ${end}`.trimEnd() : field
  })
  if (ours !== undefined) {
    const text = md.blocks([ours, withoutPrompts(rest, holdsIssue)])
    return text && md.blocks([line, text])
  }
  const answer = rest === issueLine ? undefined : answerTo(heading, answers)
  if (!answer) return md.blocks([line, rest])
  if (EMPTY_FENCE.test(rest)) {
    return md.blocks([line, rest.replace(EMPTY_FENCE, (_, fence) => blockAnswer(heading, answer, fence))])
  }
  const isField = line.endsWith(':**') && answer.length < FIELD_CHARS
  return md.blocks([
    isField ? `${line} ${inlineAnswer(heading, answer)}` : md.blocks([line, blockAnswer(heading, answer)]),
    withoutPrompts(rest, holdsIssue),
  ])
}

/** A person deletes "Please describe your change" as they answer it. Lists, tables and fields stay. */
function withoutPrompts(text: string, keeps: (line: string) => boolean): string {
  const lines = text.split('\n')
  const prompts = parseBlocks(text, {}).flatMap(({ type, level, map }) =>
    map && level === 0 && /^(?:paragraph|blockquote)_open$/.test(type) ? [map] : [],
  )
  const isPrompt = (line: string, at: number): boolean =>
    prompts.some(([from, to]) => at >= from && at < to) && !keeps(line) && !line.startsWith('**')
  return tidy(lines.filter((line, at) => !isPrompt(line, at)).join('\n'))
}

function tidy(markdown: string): string {
  return markdown
    .replace(/^([ \t]*(?:[-*+]|\d+\.) +)\[x\]/gim, '$1[ ]')
    .replace(/^[ \t]*(?:(?:[-*+]|\d+\.)[ \t]*)?$/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

function asksFor({ heading }: HeadedText, ours: string): boolean {
  return bare(heading) === bare(ours) || (ALSO_CALLED[ours]?.test(bare(heading)) ?? false)
}

/** The `#` marks for a heading of ours, like those of its neighbour. */
function levelOf(neighbour: HeadedText | undefined): string {
  return /^#{2,}/.exec(neighbour?.line ?? '')?.[0] ?? '##'
}
