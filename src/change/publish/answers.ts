import { inert } from '../../core/text/inert.js'
import * as md from '../../core/text/markdown.js'
import { clip, oneLine } from '../../core/text/text.js'
import { marker } from '../../record/markers.js'
import type { WriteUp } from '../proposal.js'
import { bare } from './sections.js'

// A stored format. Each of the model's answers to a template lies between hidden marks, so that a later commit can
// correct it.

export type Answers = WriteUp['template']

const ANSWER_CHARS = 2000
const MARKED = /<!-- aeon-part:"answer ([^"\n]+)" -->((?:(?!<!-- aeon-)[\s\S])*)<!-- aeon-end -->/g

export function answerTo(heading: string, answers: Answers): string | undefined {
  const answer = bare(heading) && answers.find((candidate) => bare(candidate.heading) === bare(heading))
  return answer ? clip(answer.text, ANSWER_CHARS) : undefined
}

/** An answer on one line, to follow a label such as `**Version:**` or to fill a table cell. */
export function inlineAnswer(heading: string, text: string): string {
  return marked(heading, md.prose(text).replaceAll('|', '\\|'))
}

/** `fence` is the first line of the code block that the template wants it in. */
export function blockAnswer(heading: string, text: string, fence?: string): string {
  const markdown = fence
    ? `${fence}\n${inert(oneLine(text)).replace(/`{3,}/g, '')}\n${/^`+/.exec(fence)?.[0]}`
    : md.paragraphs(text)
  return marked(heading, `\n${markdown}\n\n`)
}

export function answersIn(body: string): Answers {
  return [...body.matchAll(MARKED)].map(([, heading = '', text = '']) => ({ heading, text: text.trim() }))
}

/** Each new answer takes the place and the form of the old one. */
export function withAnswers(body: string, answers: Answers): string {
  return body.replace(MARKED, (whole, heading: string, old: string) => {
    const text = answerTo(heading, answers)
    if (text === undefined) return whole
    return old.startsWith('\n')
      ? blockAnswer(heading, text, /^\n(`{3,}[\w-]*)\n/.exec(old)?.[1])
      : inlineAnswer(heading, text)
  })
}

function marked(heading: string, markdown: string): string {
  return `${marker('part', `answer ${bare(heading)}`)}${markdown}<!-- aeon-end -->`
}
