import { redactShapes } from '../secrets/redact.js'
import { stripInvisible } from './hidden.js'

/** Invisible to a reader, but enough to stop GitHub, the runner or a chat service from recognising a trigger. */
export const BREAK = '\u200b'

/** Stops the runner from reading `::command::` at the start of a line, or `##[command]` anywhere in one. */
export function defuseCommands(text: string): string {
  return text.replace(/^([^\S\r\n\u2028\u2029]*\u0085*:)(?=:)/gm, `$1${BREAK}`).replaceAll('##[', `##${BREAK}[`)
}

/** Stops text from opening an HTML comment, which is what our markers are, or a chat broadcast such as `<!here>`. */
export function defuseMarkers(text: string): string {
  return text.replaceAll('<!', `<${BREAK}!`)
}

/**
 * Makes outside text harmless as plain text: in a title, a commit message or a chat message. It mentions nobody,
 * links and closes nothing, skips no CI, and forges no marker or command.
 */
export function inert(text: string): string {
  return verbatim(text)
    .replace(/@(?=[\w.-])/g, `@${BREAK}`)
    .replace(/(#|GH-)(?=\d)/gi, `$1${BREAK}`)
    .replace(/:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`)
    .replace(/\[(?=(?:skip|no|ci|actions) (?:ci|skip|actions)\])/gi, `[${BREAK}`)
}

/**
 * Makes outside text harmless inside a code span or block. Mentions and links do nothing there, but markers and runner
 * commands would still be read. Redaction comes first, as a secret with a `BREAK` in it is no longer recognised.
 */
export function verbatim(text: string): string {
  return defuseClosing(defuseCommands(defuseMarkers(withoutQueries(redactShapes(stripInvisible(text))))))
}

/** A squash merge can make a body into a commit message, where a test named "fixes #12" would close that issue. */
function defuseClosing(text: string): string {
  return text.replace(
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s{1,9}(?:[\w./-]{0,140}#|GH-|http))/gi,
    `$&${BREAK}`,
  )
}

/** A query often carries a credential, so URLs are shown without one. */
export function withoutQueries(text: string): string {
  return text.replace(/https?:\/\/[^\s"'`<>)]+/gi, withoutQuery)
}

export function withoutQuery(url: string): string {
  return url.replace(/\?.*/, '')
}
