import type { Run } from '../../__tests__/stand-ins/index.js'

/** One line of the table. Without a `target` it is only there to compare with. */
export interface Row {
  measure: string
  value: string
  target?: { text: string; met: boolean }
}

/** What a `*.bench.ts` file exports as its default. It yields each row as soon as it is measured. */
export type Benchmark = () => AsyncGenerator<Row>

export interface Timing {
  median: number
  min: number
  max: number
}

export const REPEATS = Number(process.env.BENCH_REPEATS ?? 3)

/**
 * Runs every contender `REPEATS` times, taking turns, so that a busy spell on the machine hits them all alike.
 * A run of the action already has the `wallMs` that is needed, and `timed` adds it to anything else.
 */
export async function race<T extends { wallMs: number }>(contenders: Record<string, () => Promise<T>>) {
  const runs: Record<string, T[]> = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
  for (let round = 0; round < REPEATS; round++) {
    for (const [name, run] of Object.entries(contenders)) runs[name].push(await run())
  }
  return Object.fromEntries(Object.entries(runs).map(([name, runs]) => [name, { runs, ...timingOf(runs) }]))
}

/** `race` for one contender. */
export async function repeat<T extends { wallMs: number }>(run: () => Promise<T>) {
  return (await race({ run })).run
}

export async function timed<T extends object>(work: () => Promise<T>) {
  const startedAt = performance.now()
  return { ...(await work()), wallMs: performance.now() - startedAt }
}

function timingOf(runs: { wallMs: number }[]): Timing {
  const times = runs.map(({ wallMs }) => wallMs).sort((a, b) => a - b)
  return { median: times[times.length >> 1], min: times[0], max: times[times.length - 1] }
}

export function seconds({ median, min, max }: Timing) {
  const format = (ms: number) => (ms / 1000).toFixed(2)
  return `${format(median)} s (${format(min)} to ${format(max)})`
}

const figure = (value: number, unit: string) => `${value.toLocaleString('en-US', { maximumFractionDigits: 2 })}${unit}`

export const atLeast = (measure: string, value: number, least: number, unit = ''): Row => ({
  measure,
  value: figure(value, unit),
  target: { text: `at least ${figure(least, unit)}`, met: value >= least },
})

export const atMost = (measure: string, value: number, most: number, unit = ''): Row => ({
  measure,
  value: figure(value, unit),
  target: { text: `at most ${figure(most, unit)}`, met: value <= most },
})

/** What a run of the action took, in every currency. */
export function footprint(measure: string, result: Timing & { runs: Run[] }): Row {
  const [{ requests, modelCalls }] = result.runs
  const total = (key: 'bytes' | 'cachedBytes') => modelCalls.reduce((sum, request) => sum + (request[key] ?? 0), 0)
  const sent = `${Math.round(total('bytes') / 1000)} kB, ${Math.round((100 * total('cachedBytes')) / total('bytes'))}% cached`
  const parts = [
    seconds(result),
    `${Math.round(Math.max(...result.runs.map((run) => run.peakRssMb)))} MB`,
    `${requests.length} GitHub requests`,
    modelCalls.length > 0 ? `${modelCalls.length} model calls (${sent})` : 'no model call',
  ]
  return { measure, value: parts.join(', ') }
}
