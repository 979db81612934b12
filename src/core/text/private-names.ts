import { commonWords } from './on-demand.cjs'

/** Programming words that the dictionary lacks, and that must not be taken for names. */
const JARGON = `android api args async auth backend boolean changelog checkbox chromium cli config cron css csv curl debug dedupe
  dev django docker dropdown email endpoint enum env eslint filename firefox frontend git graphql hostname html http https
  init ios iphone java javascript json kubernetes linux localhost login logout lookup macos metadata middleware mysql namespace nan
  nginx npm nullable oauth offline online paginate pagination param params pdf plugin postgres postgresql readme redis regex repo
  repro runtime schema sdk sql sqlite src stacktrace stderr stdin stdout sync timeout timestamp timezone tooltip traceback
  typescript ubuntu uncaught unhandled unicode url username utc uuid validator webhook webpack workflow workspace xml yaml`

/** Capitalised words after a role are a name even if they are in the dictionary, as in "customer Rose Baker". */
const AFTER_ROLE =
  /\b(?:[Cc](?:ustomer|lient|ompany)|[Tt]enant|[Pp]atient|[Ee]mployee|[Uu]ser|[Aa]ccount|named|Mrs?\.?|Ms\.?|Dr\.?):? ["']?(\p{Lu}\p{Ll}{1,30}(?: \p{Lu}\p{Ll}{1,30}){1,2})/gu
/** What must come before a lower-case word for it to count as a name: `org=acme`, `/acme`, `customer acme`. */
const BEFORE_VALUE =
  /(?:[="'@/]|\b(?:customer|client|company|tenant|user|account|org|team|workspace|named):? )(?:[a-z\d]{1,20}[-_.])?$/i

/** One word. `camelCase` counts as two. */
const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})/gu
/** A number with its separators, or an id of letters and digits. */
const FIGURE = /(?<![a-z\d])(?:\d+(?:[,.-]\d+){1,6}(?![a-z\d])|[a-z\d]+)/gi

let ordinary: Set<string> | undefined

/** A name or number in a text. Two spellings of one have the same `key`. */
export interface Mention {
  key: string
  at: number
  text: string
}

/** The keys of the names and numbers in a text that could point to a person, a company or a record. */
export function namesIn(text: string): string[] {
  const names = wordsIn(text).filter(({ key, at, text: word }) => {
    if (key.length < 4 || isOrdinary(key)) return false
    return word !== key || BEFORE_VALUE.test(text.slice(Math.max(at - 32, 0), at))
  })
  const fullNames = Array.from(text.matchAll(AFTER_ROLE), ([, name = '']) => pairsOf(wordsIn(name)))
  return [...names, ...fullNames.flat(), ...figuresIn(text)].map(({ key }) => key)
}

/** All that could be a mention of a name or number, in any letter case and inside a slug or an identifier. */
export function mentionsIn(text: string): Mention[] {
  const words = wordsIn(text)
  return [...words, ...pairsOf(words, text), ...figuresIn(text)]
}

function wordsIn(text: string): Mention[] {
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({ key: word.toLowerCase(), at: index, text: word }))
}

function pairsOf(words: Mention[], text = ''): Mention[] {
  return words.flatMap(({ key, at, text: word }, index) => {
    const next = words[index + 1]
    if (!next || next.at > at + word.length + 1) return []
    return { key: key + next.key, at, text: text.slice(at, next.at + next.text.length) }
  })
}

function figuresIn(text: string): Mention[] {
  return Array.from(text.matchAll(FIGURE)).flatMap(({ 0: figure, index }) =>
    couldIdentify(figure) ? { key: figure.toLowerCase().replace(/[,.-]/g, ''), at: index, text: figure } : [],
  )
}

/**
 * Whether a number or id could identify someone. Small and round numbers, years, powers of two, versions, common ports
 * and words such as `sha256` cannot.
 */
function couldIdentify(figure: string): boolean {
  const digits = figure.replace(/\D/g, '')
  if (/[a-z]/i.test(figure))
    return figure.length >= 6 && digits.length >= 3 && !/^(?:[a-z]+\d{1,4}|\d+[a-z]{1,3})$/i.test(figure)
  if (/^\d{1,2}\.\d{1,2}\.\d{1,2}$|^127\.0\.0\.1$|^(?:19|20)\d\d$|^(?:3000|3306|5432|6379|8080)$/.test(figure))
    return false
  const isPowerOfTwo = [0, 1].some((more) => Number.isInteger(Math.log2(Number(digits) + more)))
  return (
    digits.replace(/^0+/, '').length >= 4 && !/^\d{1,2}0+$/.test(digits) && !isPowerOfTwo && new Set(digits).size > 1
  )
}

function isOrdinary(word: string): boolean {
  ordinary ??= new Set([...commonWords(), ...JARGON.split(/\s+/)])
  // The second try drops a plural's "s", or the "n" that is left when "doesn't" is split at its apostrophe.
  return ordinary.has(word) || ordinary.has(word.replace(/[sn]$/, ''))
}
