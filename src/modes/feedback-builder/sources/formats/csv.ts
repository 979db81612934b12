import { CsvError, parse } from 'csv-parse/sync'
import type { Allowance } from '../limits.js'
import { SourceError } from '../source.js'
import { fold } from '../values.js'
import { NAMES, TEXT_NAMES } from './fields.js'

const DELIMITERS = [',', ';', '\t', '|']
const KNOWN = new Set(Object.values(NAMES).flat())
/** A title and notes may stand above the header. */
const HEADER_WITHIN = { rows: 20, chars: 50_000 }
const OPTIONS = {
  relax_column_count: true,
  relax_quotes: true,
  skip_records_with_empty_values: true,
  record_delimiter: ['\r\n', '\n', '\r'],
}

/** A table's rows, under the names in its header. Undefined if no row looks like a header. */
export function csvRows(text: string, allowance: Allowance): Record<string, string>[] | undefined {
  const header = findHeader(text.slice(0, HEADER_WITHIN.chars))
  if (!header) return undefined
  const { delimiter, names, row } = header
  countCells(text, delimiter, allowance)
  const rows: Record<string, string>[] = []
  const take = (cells: string[], { lines }: { lines: number }): null => {
    if (cells.slice(names.length).some((cell) => cell.trim())) {
      throw new SourceError(
        'bad-csv',
        `Line ${lines} has more cells than the header. Quote cells that hold a separator.`,
      )
    }
    // Exports that were joined repeat their header.
    if (names.every((name, index) => name === fold(cells[index] ?? ''))) return null
    allowance.take('item')
    const present = names.map((name, index) => [name, cells[index]?.trim()]).filter(([, cell]) => cell)
    rows.push(Object.fromEntries(present.reverse()))
    return null
  }
  try {
    parse(text, { ...OPTIONS, delimiter, from: row + 2, on_record: take })
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    // The parser's own message quotes the row, which may be private.
    throw new SourceError('bad-csv', `A quote is left open in row ${rows.length + 1} under the header.`)
  }
  return rows
}

/** The row, and the separator, that give the most known column names. */
function findHeader(opening: string): { delimiter: string; names: string[]; row: number } | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    parse(opening, { ...OPTIONS, delimiter, to: HEADER_WITHIN.rows, skip_records_with_error: true }).map(
      (cells, row) => ({ delimiter, names: cells.map(fold), row }),
    ),
  )
  const known = ({ names }: { names: string[] }): number => names.filter((name) => KNOWN.has(name)).length
  return candidates
    .filter(({ names }) => names.some((name) => TEXT_NAMES.includes(name)))
    .sort((a, b) => known(b) - known(a) || b.names.length - a.names.length)[0]
}

/** Applies the limit on cells before parsing, as one endless row would make the parser run out of memory. */
function countCells(text: string, delimiter: string, allowance: Allowance): void {
  for (let at = 0, quoted = false; at < text.length; at++) {
    if (text[at] === '"') quoted = !quoted
    else if (!quoted && (text[at] === delimiter || text[at] === '\n')) allowance.take('value')
  }
}
