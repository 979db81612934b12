// What to look for in the code, going by the words of a report.

/** The weight of a name in the title. A plain word there has 1, and all else in the report half as much. */
export const TITLE_NAME = 2
const MAX_TERMS = 24
const READ_CHARS = 6000
/** Something in backticks, a call, an option, or a word with a capital, an underscore or a dot inside it. */
const NAME =
  /(?<=`)[\w$.-]{2,60}(?=[`(])|[\w$]{2,60}(?=\()|(?<=[?&]|--)[\w-]{3,40}|\b\w{1,30}(?:[a-z][A-Z]|_|\.[a-z])[\w.]{1,40}/g
/** A quoted phrase may be a message that the code prints. */
const PHRASE = /(?<=["“`]|Error: )[A-Za-z][A-Za-z ,'-]{3,60} [A-Za-z]{2,20}/g
const COMMON = new Set(
  `the and for with when that this from into not are was were has have had but can cannot could should would will does
  doesn don did didn isn its any all also only than then there these those they them what which while after before
  instead because being been about out our you your use uses used using fix fixes fixed bug issue problem add adds make
  now still just like some more other such how why get gets got see seems expected actual steps reproduce behavior
  behaviour version please thanks work works working wrong incorrect correct correctly properly handle support allow
  ensure prevent avoid update http https www com github report reports title body null true false`.split(/\s+/),
)

export interface Term {
  /** In lower case. Any line that holds it matches. */
  text: string
  weight: number
}

export interface Terms {
  terms: Term[]
  /** Every word as it was written, in lower case, with its weight. One may be the name of a function. */
  words: Map<string, number>
}

/** The first line is taken as a title. */
export function termsOf(report: string): Terms {
  const [title = '', ...rest] = report
    .slice(0, READ_CHARS)
    .replace(/https?:\/\/\S+/g, ' ')
    .trim()
    .split('\n')
  const terms = new Map<string, number>()
  const words = new Map<string, number>()
  const raise = (map: Map<string, number>, text: string, weight: number): void => {
    map.set(text.toLowerCase(), Math.max(map.get(text.toLowerCase()) ?? 0, weight))
  }
  for (const [text, scale] of [
    [title, 1],
    [rest.join('\n'), 0.5],
  ] as const) {
    for (const phrase of text.match(PHRASE) ?? []) raise(terms, phrase, 3 * scale)
    for (const word of text.match(/[A-Za-z_$][\w$]+/g) ?? []) {
      if (!COMMON.has(word.toLowerCase())) raise(words, word, scale)
      for (const part of partsOf(word)) if (part.length > 2 && !COMMON.has(part)) raise(terms, stem(part), scale)
    }
    for (const name of (text.match(NAME) ?? []).flatMap((dotted) => dotted.split('.'))) {
      raise(words, name, TITLE_NAME * scale)
      if (name.length > 2) raise(terms, name, TITLE_NAME * scale)
    }
  }
  const best = [...terms].sort(([, a], [, b]) => b - a).slice(0, MAX_TERMS)
  return { terms: best.map(([text, weight]) => ({ text, weight })), words }
}

/** The words in a name: `parse` and `url` in `parseURL` or `parse_url`. */
export function partsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((part) => part.toLowerCase())
}

/** Terms match inside words, so `pars` finds parse, parser and parsing. */
export function stem(word: string): string {
  return word.replace(/(?<=\w{4})(?:ations?|ions?|ing|ed|ers?|es|e|(?<!s)s|ly|ies|y)$/, '')
}
