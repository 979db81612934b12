// How services spell kinds, statuses, counts and dates. Words match in any case style.

export const KINDS = ['bug', 'missing_feature', 'confusing', 'other'] as const
export type Kind = (typeof KINDS)[number]

const KIND_WORDS: [Kind, RegExp][] = [
  ['bug', /^(?:bugs?|bugreport|defect|error|crash|regression|broken|failure)$/],
  ['missing_feature', /^(?:missing|missingfeature|features?|featurerequest|enhancement|improvement|request)$/],
  ['confusing', /^(?:confusing|confusion|unclear|docs?|documentation|question)$/],
]
const FINISHED =
  /^(?:closed|resolved|solved|done|completed?|fixed|shipped|wontfix|wontdo|notplanned|rejected|declined|cancell?ed|ignored|archived|spam|invalid|duplicate)$/
/** As in `type: bug`, `kind/bug` and `C-bug`. */
const LABEL_PREFIX = /^\W*(?:type|kind|category|status|resolution|[a-z])\s*[:/-]/i
/**
 * A smaller epoch time is read as seconds, and a larger as milliseconds. As seconds it is the year 5138, and as
 * milliseconds 1973.
 */
const SECONDS_BELOW = 1e11
/** Outside these years it is a placeholder such as 0, or a number that is no epoch time. */
const PLAUSIBLE = { from: Date.UTC(1990, 0), to: Date.UTC(2200, 0) }
const MAX_COUNT = 1e9

export function toKind(word = ''): Kind {
  return KIND_WORDS.find(([, pattern]) => pattern.test(fold(word)))?.[0] ?? 'other'
}

/** The kind of the first type or label that names one, such as `bug`. Otherwise `other`. */
export function kindOfLabels(labels: (string | undefined)[]): Kind {
  return labels.map((label) => toKind(label?.replace(LABEL_PREFIX, ''))).find((kind) => kind !== 'other') ?? 'other'
}

export function isFinished(status = ''): boolean {
  return FINISHED.test(fold(status.replace(LABEL_PREFIX, '')))
}

/** Undefined when it is not a number. Separators between thousands are fine. */
export function toCount(text: string): number | undefined {
  const number = Number(text.normalize('NFKC').replace(/[\s,._'’](?=\d{3}(?![\de]))/gi, ''))
  return Number.isFinite(number) ? Math.min(Math.max(Math.floor(number), 1), MAX_COUNT) : undefined
}

/** Epoch milliseconds. Undefined for what cannot be read, or could be read two ways, like 01/02/2026. */
export function toTime(raw: string): number | undefined {
  const text = raw
    .normalize('NFKC')
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/, '$1-$2-$3T$4:$5:$6')
    // Jira's 21/Oct/26.
    .replace(/^(\d\d?)[/-]([a-z]{3})[/-](\d\d)\b/i, '$1 $2 20$3')
    .replace(/^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]/, '$1/$2/$3 ')
  const time = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) * (Number(text) < SECONDS_BELOW ? 1000 : 1) : parseDate(text)
  return time >= PLAUSIBLE.from && time < PLAUSIBLE.to ? time : undefined
}

function parseDate(text: string): number {
  const [, first, second, year, rest] = /^(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4})(.*)/.exec(text) ?? []
  if (year) {
    const [month = 0, day = 0] = [Number(first), Number(second)].sort((a, b) => a - b)
    return day > 12 || day === month ? parseDate(`${year}/${month}/${day}${rest}`) : Number.NaN
  }
  if (!/\d{4}/.test(text)) return Number.NaN
  // With no zone it is UTC, wherever the runner stands.
  const zoned = /(?:\dZ|UTC?|GMT|\b[ECMP][SD]T|:\d\d(?:\.\d+)? ?[+-]\d\d(?::?\d\d)?)\b/i.test(text)
  return Date.parse(zoned ? text : `${text.replace(/(?<=\d)T/i, ' ')} UTC`)
}

/** `Created_At` and `createdAt` are both `createdat`. */
export function fold(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
}

/** Blanks what differs each time the same thing is reported: request ids, hashes and times. Keys are made with it. */
export function withoutIds(text: string): string {
  const isId = (word: string): boolean =>
    /^req[_-](?:\d|\w{6})|^[\da-f]{8,}$/i.test(word) ||
    (word.length >= 8 && word.replace(/\D/g, '').length >= (word.length < 16 ? 3 : 1))
  return text
    .replace(/\d\d:\d\d:\d\d(?:\.\d{1,9})?/g, '')
    .replace(/[\w-]{5,}/g, (word) => (word.length <= 64 && isId(word) ? '0' : word))
}
