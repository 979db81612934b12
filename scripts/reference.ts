// Writes the tables of docs/reference.md from action.yml. The text around them is written by hand.
import { readFileSync, writeFileSync } from 'node:fs'
import { parseDocument } from 'yaml'

export const PAGE = 'docs/reference.md'

const row = (...cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`
const head = (...cells: string[]) => [row(...cells), row(...cells.map(() => '---'))]

/** A comment above an input in action.yml starts a new group. */
function inputTables(inputs) {
  return inputs.items.flatMap(({ key, value }, index) => {
    const { description, required, default: fallback } = value.toJSON()
    const group = index === 0 ? 'Every mode' : key.commentBefore?.trim()
    const shown = fallback === undefined ? '' : `\`${fallback}\``
    return [
      ...(group ? ['', `### ${group}`, '', ...head('Input', 'Default', 'Meaning')] : []),
      row(`\`${key}\``, required ? 'required' : shown, description),
    ]
  })
}

function outputTable(outputs) {
  const rows = outputs.items.map(({ key, value }) => row(`\`${key}\``, value.get('description')))
  return ['', ...head('Output', 'Meaning'), ...rows]
}

export function reference() {
  const action = parseDocument(readFileSync('action.yml', 'utf8'))
  const tables = { inputs: inputTables(action.get('inputs')), outputs: outputTable(action.get('outputs')) }
  return readFileSync(PAGE, 'utf8').replace(
    /(<!-- (\w+): npm run reference -->).*?(<!-- end -->)/gs,
    (_, start, name, end) => [start, ...tables[name], '', end].join('\n'),
  )
}

if (process.argv[1] === import.meta.filename) writeFileSync(PAGE, reference())
