import { defuseCommands, inert } from '../core/text/inert.js'
import { clip, oneLine } from '../core/text/text.js'
import { type Stamp, stampTrailer } from './stamp.js'

export const COMMIT_TYPES = ['fix', 'feat', 'docs', 'test', 'refactor', 'chore'] as const
export type CommitType = (typeof COMMIT_TYPES)[number]

const MAX_TITLE_CHARS = 100
const CAVEAT = 'Note: '

/** What a commit says. It is enough to open the pull request from, should that fail the first time. */
export interface CommitText {
  title: string
  summary: string
  caveats: string[]
}

export function conventionalTitle({ type, title }: { type: CommitType; title: string }): string {
  const subject = oneLine(title).replace(new RegExp(`^(?:${COMMIT_TYPES.join('|')})(?:\\(.*?\\))?!?: *`, 'i'), '')
  return clip(`${type}: ${inert(subject.replace(/\.$/, ''))}`, MAX_TITLE_CHARS)
}

export function commitMessage({ title, summary, caveats }: CommitText, stamp: Stamp): string {
  const paragraphs = [summary, ...caveats.map((caveat) => CAVEAT + caveat)].map((text) =>
    defuseCommands(wrap(inert(oneLine(text)))),
  )
  return `${[title, ...paragraphs, stampTrailer(stamp)].join('\n\n')}\n`
}

export function parseCommitMessage(message: string): CommitText {
  const [title = '', summary = '', ...notes] = message.trim().split('\n\n').slice(0, -1).map(oneLine)
  return { title, summary, caveats: notes.map((note) => note.replace(CAVEAT, '')) }
}

function wrap(text: string): string {
  return text.replace(/(.{1,72})(?: |$)/g, '$1\n').trimEnd()
}
