// How services spell things. Names and words match in any case style, and null or blank is absent.

export const KINDS = ['bug', 'missing_feature', 'confusing', 'other'] as const
export type Kind = (typeof KINDS)[number]

const KIND_WORDS: [Kind, RegExp][] = [
  ['bug', /^(?:bugs?|bugreport|defect|error|crash|regression|broken|failure)$/],
  ['missing_feature', /^(?:missing|missingfeature|features?|featurerequest|enhancement|improvement|request)$/],
  ['confusing', /^(?:confusing|confusion|unclear|docs?|documentation|question)$/],
]
const FINISHED = ['closed', 'resolved', 'done', 'wontfix', 'rejected']
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_BELOW = 1e11
/** Outside these years it is a placeholder such as 0, or a number that is no epoch time. */
const PLAUSIBLE = { from: Date.UTC(1990, 0), to: Date.UTC(2200, 0) }
const MAX_COUNT = 1e9

type Fields = Map<string, unknown>

/** An object's present values, under folded names: `Created_At` and `createdAt` are both `createdat`. */
export function fieldsOf(value: unknown): Fields | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined
  const present = Object.entries(value).filter(
    ([, item]) => item !== null && !(typeof item === 'string' && !item.trim()),
  )
  return new Map(present.map(([name, item]) => [fold(name), item] as const).reverse())
}

/** The first of the named fields that is present, as text. */
export function firstText(fields: Fields, ...names: string[]): string | undefined {
  const value = names.map((name) => fields.get(fold(name))).find((item) => item !== undefined)
  return typeof value === 'string' ? value.trim() : JSON.stringify(value)
}

export function toKind(word = ''): Kind {
  return KIND_WORDS.find(([, pattern]) => pattern.test(fold(word)))?.[0] ?? 'other'
}

export function isFinished(status = ''): boolean {
  return FINISHED.includes(fold(status))
}

/** Undefined when it is not a number. Separators between thousands are fine. */
export function toCount(text: string): number | undefined {
  const number = Number(text.normalize('NFKC').replace(/[\s,._'’](?=\d{3}(?!\d))/g, ''))
  return Number.isFinite(number) ? Math.min(Math.max(Math.floor(number), 1), MAX_COUNT) : undefined
}

/** Epoch milliseconds. Undefined for what cannot be read, or could be read two ways, like 01/02/2026. */
export function toTime(raw: string): number | undefined {
  const text = raw
    .normalize('NFKC')
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/, '$1-$2-$3T$4:$5:$6')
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

function fold(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}
