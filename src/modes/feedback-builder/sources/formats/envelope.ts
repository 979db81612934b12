import { clip } from '../../../../core/text/text.js'
import { SourceError } from '../source.js'
import { asList, type Fields, fieldsOf, first, hasText, isObject, NAMES, reportFields } from './fields.js'

/** At the top, a list under one of these is taken whatever else is there. */
const WRAPPERS = ['items', 'feedback', 'data', 'results']
/** Under any other name, a list counts only if it holds a report. */
const LIST_NAMES = [...WRAPPERS, 'reports', 'issues', 'nodes', 'edges', 'records', 'tickets', 'posts', 'hits', 'value']
const MAX_NESTING = 5

/** A page's entries, and the objects around them, outermost first, which may tell of further pages. */
export interface Envelope {
  entries: unknown[]
  around: Fields[]
}

/** Finds the reports in a text's JSON values. Of several pages end to end, the last says whether more follow. */
export function unwrap(values: unknown[]): Envelope {
  const pages = values.map((value) =>
    values.length > 1 && hasText(reportFields(value)) ? { entries: [value], around: [] } : unwrapOne(value),
  )
  const [only] = values
  if (values.length === 1 && !pages[0]) {
    const found = isObject(only) ? `an object with the keys: ${listed(Object.keys(only))}` : 'a plain value'
    throw new SourceError('bad-shape', `Expected a list of reports, bare or inside an object, but found ${found}.`)
  }
  const entries = pages.flatMap((page, index) => page?.entries ?? [values[index]])
  return { entries, around: pages.at(-1)?.around ?? [] }
}

function unwrapOne(value: unknown): Envelope | undefined {
  if (Array.isArray(value)) {
    // `gh api --slurp` writes a list of pages.
    const isPage = (entry: unknown): boolean => !hasText(reportFields(entry)) && unwrapOne(entry) !== undefined
    return value.length > 0 && value.every(isPage) ? unwrap(value) : { entries: value, around: [] }
  }
  const fields = fieldsOf(value)
  const wrapped = WRAPPERS.map((name) => fields.get(name)).find(Array.isArray)
  if (wrapped) return { entries: wrapped, around: [fields] }
  if (asList(fields.get('errors')).length > 0) {
    throw new SourceError('incomplete', 'Its body lists "errors", so reports may be missing from it.')
  }
  const lists = listsIn(fields, [])
  const own = reportFields(value)
  // The object may itself be the only report. With just a `message`, it is more likely an error from the server.
  const isReport = hasText(own) && first(own, [...NAMES.title, ...NAMES.id, ...NAMES.kind]) !== undefined
  if (isReport && !lists.some(({ name }) => LIST_NAMES.includes(name))) return { entries: [value], around: [] }
  const full = lists.filter(({ entries }) => entries.some((entry) => hasText(reportFields(entry))))
  if (full.length > 1) {
    throw new SourceError(
      'bad-shape',
      `It has several lists of reports: ${listed(full.map(({ name }) => name))}. Serve one.`,
    )
  }
  return full[0] ?? lists.find(({ name }) => LIST_NAMES.includes(name))
}

function listsIn(fields: Fields, outer: Fields[]): (Envelope & { name: string })[] {
  const around = [...outer, fields]
  return [...fields].flatMap(([name, value]) => {
    if (Array.isArray(value)) return [{ name, entries: value, around }]
    return isObject(value) && around.length < MAX_NESTING ? listsIn(fieldsOf(value), around) : []
  })
}

function listed(names: string[]): string {
  return clip(names.join(', '), 200) || 'none'
}
