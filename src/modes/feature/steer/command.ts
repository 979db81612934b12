import { parseBlocks } from '../../../core/text/markdown-parser.js'

/** What a writer wrote, apart from what they quoted. Both are still to be cleaned. */
export interface Words {
  own: string
  quoted: string
}

/** `/ai-build` for the label `ai-build`, and for `ai build` too. */
export function commandFor(issueLabel: string): string {
  return `/${issueLabel.trim().replace(/\s+/g, '-')}`
}

/**
 * The words after the command. Undefined unless the text starts with it, so a command in a quote or in code is ignored.
 */
export function afterCommand(text: string, issueLabel: string): string | undefined {
  const command = commandFor(issueLabel)
  // Four spaces would make it a code block.
  const start = text.replace(/^\s*\n/, '').replace(/^ {1,3}/, '')
  const rest = start.slice(command.length)
  const isCommand =
    start.slice(0, command.length).toLowerCase() === command.toLowerCase() && /^[:,.!]?(?:\s|$)/.test(rest)
  return isCommand ? rest.replace(/^[:,.!]/, '').trim() : undefined
}

/** A quote holds someone else's words, whoever posts it. */
export function splitQuotes(text: string): Words {
  const markdown = text.replace(/\r\n?/g, '\n')
  const quotes = parseBlocks(markdown, {}).flatMap(({ type, map }) => (type === 'blockquote_open' && map ? [map] : []))
  // Markdown counts the line straight after a quote as part of it. People write their reply there, so it needs its own
  // `>` to count.
  const isQuoted = (line: string, at: number): boolean =>
    /^\s*>/.test(line) && quotes.some(([from, to]) => at >= from && at < to)
  const lines = markdown.split('\n')
  return {
    own: lines
      .filter((line, at) => !isQuoted(line, at))
      .join('\n')
      .trim(),
    quoted: lines.filter(isQuoted).join('\n'),
  }
}
