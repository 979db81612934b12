import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { availableParallelism, cpus, loadavg } from 'node:os'
import { type Benchmark, REPEATS } from './frame.js'

const SUFFIX = '.bench.ts'
const known = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
const wanted = process.argv.slice(2)
const unknown = wanted.filter((name) => !known.includes(name))
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(' or ')}. Use one of: ${known.join(', ')}.`)
  process.exit(2)
}

const WIDTHS = [62, 42, 18, 6]
const print = (cells: string[]) => console.log(`| ${cells.map((cell, at) => cell.padEnd(WIDTHS[at])).join(' | ')} |`)
const load = () => loadavg()[0].toFixed(1)

const version = execFileSync(process.env.ACTION_NODE ?? process.execPath, ['--version'], { encoding: 'utf8' }).trim()
console.log(`Node ${version} on ${availableParallelism()} cores of ${cpus()[0]?.model}.`)
console.log(`Times are the median of ${REPEATS} runs of dist/, with the range. BENCH_REPEATS sets how many.`)
for (const name of wanted.length > 0 ? wanted : known) {
  const benchmark: Benchmark = (await import(`./${name}${SUFFIX}`)).default
  const loadBefore = load()
  console.log(`\n## ${name}\n`)
  print(['Measure', 'Result', 'Target', ''])
  print(WIDTHS.map((width) => '-'.repeat(width)))
  for await (const { measure, value, target } of benchmark()) {
    print([measure, value, target?.text ?? '', target ? (target.met ? 'met' : 'MISSED') : ''])
    if (target?.met === false) process.exitCode = 1
  }
  console.log(`\nLoad average: ${loadBefore} before, ${load()} after.`)
}
