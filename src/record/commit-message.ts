import { defuseCommands, inert } from '../core/text/inert.js'
import { clip, oneLine } from '../core/text/text.js'
import { type Stamp, stampTrailer } from './stamp.js'

export const COMMIT_TYPES = ['fix', 'feat', 'docs', 'test', 'refactor', 'chore'] as const
export type CommitType = (typeof COMMIT_TYPES)[number]

const MAX_TITLE_CHARS = 100
const CAVEAT = 'Note: '
const CAUTION = 'Caution: '
const PREFIX = /^(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()\n]{1,30}\))?!?: */i

/** What a commit says. If its pull request could not be opened, a later run opens it from this alone. */
export interface CommitText {
  title: string
  summary: string
  caveats: string[]
  caution?: string
}

/** `fix(api): Page the list` has the prefix `fix(api): `. A title of any other form has none. */
export function splitTitle(title: string): { prefix: string; scope: string; subject: string } {
  const [prefix = '', scope = ''] = PREFIX.exec(title) ?? []
  return { prefix, scope, subject: title.slice(prefix.length) }
}

/** The model may have typed a prefix of its own. Only the scope of that is kept. */
export function conventionalTitle({ type, title }: { type: CommitType; title: string }): string {
  const { scope, subject } = splitTitle(oneLine(title))
  return clip(inert(`${type}${scope}: ${subject.replace(/(?<![. ])[. ]+$/, '') || 'untitled'}`), MAX_TITLE_CHARS)
}

/** Changes the case of the first letter, unless the first word is a name such as `API`, `parsePage` or `page.js`. */
export function withInitial(subject: string, letterCase: 'upper' | 'lower'): string {
  return subject.replace(/^\p{L}(?=[\p{Ll}'-]*,?(?: |$))/u, (letter) =>
    letterCase === 'upper' ? letter.toUpperCase() : letter.toLowerCase(),
  )
}

/** commitlint's conventional rules refuse a subject that starts with a capital. A name that has one goes in backticks. */
export function lowerCaseTitle(title: string): string {
  const { prefix, subject } = splitTitle(title)
  if (!prefix) return title
  const lowered = withInitial(subject, 'lower').replace(/^[\p{Lu}\p{Lt}][^\s`]*/u, '`$&`')
  return clip(prefix + lowered, MAX_TITLE_CHARS)
}

export function commitMessage({ title, summary, caveats, caution }: CommitText, stamp: Stamp): string {
  const notes = [...(caution ? [CAUTION + caution] : []), ...caveats.map((caveat) => CAVEAT + caveat)]
  const paragraphs = [summary, ...notes].map((text) => defuseCommands(wrap(inert(oneLine(text)))))
  return `${[lowerCaseTitle(title), ...paragraphs, stampTrailer(stamp)].join('\n\n')}\n`
}

/** `who` is `Name <address>`. */
export function signedOff(message: string, who: string): string {
  return `${message}Signed-off-by: ${who}\n`
}

export function parseCommitMessage(message: string): CommitText {
  const [title = '', summary = '', ...notes] = message.trim().split('\n\n').slice(0, -1).map(oneLine)
  const caution = notes[0]?.startsWith(CAUTION) ? notes.shift()?.slice(CAUTION.length) : undefined
  return { title, summary, caution, caveats: notes.map((note) => note.replace(CAVEAT, '')) }
}

/** Lines of 72 characters. A longer word gets a line to itself, and is cut only where commitlint would refuse it. */
function wrap(text: string): string {
  const lines = text.match(/\S.{0,71}(?= |$)|\S{1,96}/g) ?? []
  return lines.join('\n').toWellFormed()
}
