// Replays commits of a local repo through dist/, with the commit standing for a perfect model. See docs/replay.md.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { approvedIssue, byRole, call, issueEvent, relay, startWorld } from '../../__tests__/stand-ins/index.js'
import { messageOf } from '../../src/core/errors.js'
import { duration } from '../../src/core/time.js'
import { REGISTRY_VARIABLE } from '../../src/proof/setup/registries.js'
import { settingsFiles } from '../../src/proof/setup/settings-files.js'
import { PROXY_VARIABLES, pick } from '../../src/workspace/host.js'
import { TOOLCHAIN_VARIABLES } from '../../src/workspace/sandbox/sandbox.js'
import { copyFiles, copySubmodules, perfectModel, readCommit } from './commit.js'

const USAGE = 'Usage: npm run replay -- REPO COMMIT... [--input NAME=VALUE]... [--relay FOLDER] [--out FOLDER]'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    input: { type: 'string', multiple: true, default: [] },
    out: { type: 'string' },
    relay: { type: 'string' },
  },
})
const [repo, ...revisions] = positionals
if (revisions.length === 0 || values.input.some((pair) => !pair.includes('='))) {
  console.error(USAGE)
  process.exit(2)
}
const inputs = Object.fromEntries(values.input.map((pair) => pair.split(/=(.*)/s, 2)))

/** The action runs with an empty home, where it would not find these toolchains. */
const env = {
  ...pick(process.env, [
    ...TOOLCHAIN_VARIABLES,
    ...PROXY_VARIABLES,
    ...Object.keys(process.env).filter((name) => REGISTRY_VARIABLE.test(name)),
  ]),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
}
const homeFiles = await settingsFiles(process.env)

/** A commit says nothing of how to run its repo's tests, so that question is passed on or goes unanswered. */
const commands = values.relay
  ? relay(values.relay)
  : () => call('commands', { cannot: 'A replay has none to ask. Give the commands with --input, or use --relay.' })

async function replay(revision: string): Promise<boolean> {
  const commit = readCommit(repo, revision)
  const world = await startWorld({ script: byRole({ finish: perfectModel(commit), commands }) })
  try {
    copyFiles(repo, `${commit.sha}^`, world.repo)
    copySubmodules(repo, `${commit.sha}^`, world)
    const issue = approvedIssue(world.repo, { title: commit.subject, body: '' })
    const run = await world.run({ mode: 'feature', ...inputs }, { ...issueEvent(issue), env, homeFiles })
    const { outcome = 'failed', proof, reason = run.errors?.[0]?.message, tests = [] } = run.result?.repos[0] ?? {}
    const time = /Took [^·<]*/.exec(run.summary)?.[0].trim() ?? duration(run.wallMs)
    console.log(
      `${commit.sha.slice(0, 8)} ${proof ?? outcome}: ${proof ? tests.join('; ') || 'no test' : reason}\n  ${time}`,
    )
    if (run.modelCalls.some(({ tools }) => tools.includes('commands')))
      console.log('  The model was asked for commands.')
    if (values.out) {
      const folder = join(values.out, commit.sha.slice(0, 8))
      const transcript = run.outputs['transcript-file']
      mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, 'log.txt'), run.log.replace(/^::debug::.*\n/gm, ''))
      writeFileSync(join(folder, 'summary.md'), run.summary)
      writeFileSync(join(folder, 'pull.md'), world.repo.pulls[0]?.body ?? '')
      if (transcript) copyFileSync(transcript, join(folder, 'transcript.jsonl'))
    }
    return proof === 'red-green'
  } finally {
    await world.close()
  }
}

let proven = 0
for (const revision of revisions) {
  if (await replay(revision).catch((error) => console.log(`${revision} not replayed: ${messageOf(error)}`))) proven++
}
console.log(`${proven} of ${revisions.length} got red-green proof.`)
process.exitCode = proven === revisions.length ? 0 : 1
