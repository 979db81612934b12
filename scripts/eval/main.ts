import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { liveModelEnv, relay, writeFiles } from '../../__tests__/stand-ins/index.js'
import { Problem } from '../../src/core/errors.js'
import * as md from '../../src/core/text/markdown.js'
import { count } from '../../src/core/text/text.js'
import { type Case, loadCases } from './cases.js'
import { type Grader, openGrader } from './grader.js'
import { type Options, readOptions } from './options.js'
import type { Player, Row } from './run-case.js'
import { casesTable, lineFor, totalsOf, totalsTable } from './score.js'
import { selfCheck } from './self-check.js'
import { runSuite } from './suite.js'

function choosePlayer({ model, effort, relay: folder }: Options): Player & { about: string } {
  if (folder) {
    const about = `Answered through the relay in ${folder}. Costs are guessed from the size of the text, and nothing is billed.`
    return { about, script: relay(folder), inputs: { model, effort } }
  }
  const key = process.env.ANTHROPIC_API_KEY?.trim()
  if (!key) {
    throw new Problem(
      'Nothing was scored, as there is no model to ask. Set ANTHROPIC_API_KEY, or pass --relay DIR and answer the requests that appear there. --self-check tests the cases themselves, and needs neither.',
    )
  }
  const about = `Answered by ${model}, at ${effort ?? 'its default'} effort.`
  return { about, inputs: { model, effort, 'anthropic-api-key': key }, env: liveModelEnv() }
}

/** Written after every case, so that an interrupted run keeps what it paid for. */
function save(out: string, about: string, rows: Row[]) {
  const { id, files } = rows.at(-1)
  rmSync(join(out, id), { recursive: true, force: true })
  writeFiles(join(out, id), Object.fromEntries(Object.entries(files ?? {}).filter(([, content]) => content)))
  const results = {
    about,
    labels: 'model-labelled',
    totals: totalsOf(rows),
    cases: rows.map(({ files, ...row }) => row),
  }
  const report = md.blocks([
    '# Evaluation',
    `${about} The cases are model-labelled.`,
    totalsTable(rows),
    casesTable(rows),
  ])
  writeFiles(out, { 'results.json': `${JSON.stringify(results, null, 2)}\n`, 'report.md': `${report}\n` })
}

/** True if nothing errored and something was scored. A wrong verdict is a finding, not a failure. */
async function evaluate(cases: Case[], options: Options, grader: Grader) {
  const player = choosePlayer(options)
  console.log(`${count(cases.length, 'model-labelled case')}, for at most $${options.capUsd}. ${player.about}\n`)
  const rows: Row[] = []
  for await (const row of runSuite(cases, player, grader, options.capUsd)) {
    rows.push(row)
    console.log(lineFor(row))
    if (options.out) save(options.out, player.about, rows)
  }
  console.log(`\n${totalsTable(rows)}`)
  const { errored, verdictAccuracy } = totalsOf(rows)
  return errored === 0 && verdictAccuracy.of > 0
}

async function checkCases(cases: Case[], _: Options, grader: Grader) {
  console.log('Checking the cases and the grader with scripted models. This is not a score.\n')
  const tally = { sound: 0, faulty: 0, skipped: 0 }
  for (const item of cases) {
    const { faults, skipped } = await selfCheck(item, grader)
    const state = skipped ? 'skipped' : faults.length > 0 ? 'faulty' : 'sound'
    tally[state]++
    console.log([`${state.padEnd(8)}${item.id}`, skipped ?? [], faults].flat().join('\n  '))
  }
  console.log(`\n${tally.sound} sound, ${tally.faulty} faulty, ${tally.skipped} skipped`)
  return tally.faulty === 0 && tally.sound > 0
}

const grader = await openGrader()
try {
  const options = readOptions()
  const succeeded = await (options.selfCheck ? checkCases : evaluate)(loadCases(options.only), options, grader)
  process.exitCode = succeeded ? 0 : 1
} catch (error) {
  if (!(error instanceof Problem)) throw error
  console.error(error.message)
  process.exitCode = 2
} finally {
  await grader.close()
}
