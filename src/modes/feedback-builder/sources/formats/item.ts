import { oneLine } from '../../../../core/text/text.js'
import type { Item } from '../source.js'
import { isFinished, kindOfLabels, toCount, toTime, withoutIds } from '../values.js'
import { asList, asText, asWord, type Fields, first, isObject, NAMES } from './fields.js'

/** Reads an object or a row, whichever tool wrote it. */
export function toItem(fields: Fields): Item {
  const text = (names: string[]): string | undefined => asText(first(fields, names))
  const word = (names: string[]): string | undefined => asWord(first(fields, names))
  const flaws: string[] = []
  const parsed = (names: string[], parse: (text: string) => number | undefined, flaw: string): number | undefined => {
    const written = word(names)
    const value = written === undefined ? undefined : parse(written.slice(0, 100))
    if (written !== undefined && value === undefined) flaws.push(flaw)
    return value
  }
  const body = first(fields, [...NAMES.body, ...NAMES.otherBody])
  const reporter = word(NAMES.reporter)
  return {
    ...identify(fields),
    kind: kindOfLabels([word(NAMES.kind), ...labelsOf(fields)]),
    count: parsed(NAMES.count, toCount, 'had a count that is not a number, taken as 1') ?? 1,
    reporters: reporter ? [reporter] : [],
    createdAt: parsed(NAMES.created, toTime, 'had an unclear date, taken as none: use ISO 8601'),
    text: {
      title: text(NAMES.title),
      body: isObject(body) && body.type === 'doc' ? documentText(body) : asText(body),
      endpoint: text(NAMES.endpoint),
      expected: text(NAMES.expected),
      actual: text(NAMES.actual),
      example: text(NAMES.example),
    },
    skipped: isFinished(word(NAMES.status)) ? 'had a finished status' : undefined,
    flaws,
  }
}

export function labelsOf(fields: Fields): string[] {
  const labels = first(fields, NAMES.labels)
  return typeof labels === 'string' ? labels.split(/[,;]/) : asList(labels).flatMap((label) => asWord(label) ?? [])
}

function identify(fields: Fields): Pick<Item, 'id' | 'identity' | 'formerIdentity'> {
  // JSON numbers past 2^53 are rounded, so two such ids could read as one.
  const given = fields.get('id')
  const rounded = typeof given === 'number' && Math.abs(given) > Number.MAX_SAFE_INTEGER
  const id = asText(first(fields, rounded ? NAMES.id.slice(1) : NAMES.id))
  if (id !== undefined) return { id, identity: id }
  const [title = '', body, otherBody, otherId] = [NAMES.title, NAMES.body, NAMES.otherBody, NAMES.otherId].map(
    (names) => asText(first(fields, names)),
  )
  const identity = otherId ?? fromWords(withoutIds(title), withoutIds(body ?? otherBody ?? ''))
  const former = fromWords(title, body ?? '')
  return { id: otherId, identity, formerIdentity: former && former !== identity ? former : undefined }
}

/** For an item with no id. Keys are stored on GitHub, so this must never change. */
function fromWords(title: string, body: string): string {
  const opening = oneLine(body).normalize().slice(0, 80)
  return oneLine(`${title} ${opening}`).normalize().toLowerCase()
}

/** Jira's descriptions are trees, with the text in their leaves. */
function documentText(node: unknown): string {
  if (!isObject(node)) return ''
  return typeof node.text === 'string' ? node.text : `${asList(node.content).map(documentText).join('')}\n`
}
