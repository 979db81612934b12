/** Invisible to a reader, but enough to stop GitHub, the runner or a chat service from recognising a trigger. */
const BREAK = '\u200b'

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
  return defuseCommands(defuseMarkers(withoutQueries(text)))
    .replace(/@(?=\w)/g, `@${BREAK}`)
    .replace(/(#|\bGH-)(?=\d)/gi, `$1${BREAK}`)
    .replace(/:(?=\/\/)|\bwww(?=\.)/gi, `$&${BREAK}`)
    .replace(/\[(?=(?:skip|no|ci|actions) (?:ci|skip|actions)\])/gi, `[${BREAK}`)
}

/** A query often carries a credential, so URLs are shown without one. */
export function withoutQueries(text: string): string {
  return text.replace(/\bhttps?:\/\/[^\s"'`<>)]+/gi, (url) => url.replace(/\?.*/, ''))
}
