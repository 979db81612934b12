import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import {
  filesIn,
  liveModelEnv,
  type Run,
  relay,
  type Script,
  startWorld,
  type World,
  type WorldOptions,
} from '../../__tests__/stand-ins/index.js'
import { stampOfCommit } from '../../src/record/stamp.js'

export const EXAMPLES = join(import.meta.dirname, '../../examples')

export interface StageOptions {
  out?: string
  relay?: string
}

/** The example service's files, as a repo's. */
export const serviceFiles = () => filesIn(join(EXAMPLES, 'service'))

export function heading(title: string) {
  console.log(`\n━━━ ${title} ${'━'.repeat(Math.max(70 - title.length, 3))}\n`)
}

/** A local GitHub and a model for one scene: Claude if there is a key, else the scene's script. */
export async function openStage(script: Script, worldOptions: WorldOptions, options: StageOptions) {
  const key = options.relay ? undefined : process.env.ANTHROPIC_API_KEY
  const relayed = options.relay && relay(options.relay)
  const world = await startWorld({
    name: 'acme/runs',
    ...worldOptions,
    ...(relayed ? { script: relayed, secondLook: relayed } : { script }),
  })
  if (key) console.log('Model: Claude, with your ANTHROPIC_API_KEY. GitHub is a local stand-in.')
  else if (options.relay)
    console.log(`Model: whoever answers the requests in ${options.relay}. GitHub is a local stand-in.`)
  else
    console.log(
      'Model: scripted, so its answers are canned. Set ANTHROPIC_API_KEY to use Claude. GitHub is a local stand-in.',
    )

  const live = key ? liveModelEnv() : {}

  /** Runs dist/index.js with its log on show, then prints the job summary. */
  async function run(...[inputs, more]: Parameters<World['run']>) {
    heading(`Running dist/index.js, mode: ${inputs?.mode}`)
    const action = world.start(
      { ...inputs, ...(key && { 'anthropic-api-key': key }) },
      { ...more, env: { ...live, ...more?.env } },
    )
    action.child.stdout.on('data', (text) =>
      process.stdout.write(text.replace(/^::group::/gm, '▸ ').replace(/^::.*\n/gm, '')),
    )
    const finished = await action.finished
    heading('Job summary')
    console.log(readable(finished.summary))
    if (finished.exitCode !== 0) fail(`The action ended with exit code ${finished.exitCode}.`)
    if (options.out) keep(finished, world, options.out)
    return finished
  }

  function showPull(number: number) {
    const pull = world.repo.item(number)
    heading(`Pull request #${number}: ${pull.title}`)
    console.log(readable(pull.body))
    heading('Its diff')
    console.log(world.repo.git('diff', `${pull.base}...${pull.head}`))
  }

  /** Fails the demo if the scripted scene went another way. A real model is free to decide otherwise. */
  function expectScripted(what: string, actual: unknown, expected: unknown) {
    if (key || relayed || isDeepStrictEqual(actual, expected)) return
    fail(`${what} should be ${JSON.stringify(expected)}, not ${JSON.stringify(actual)}.`)
  }

  async function close() {
    await world.close()
    for (const violation of world.violations()) fail(`A stand-in refused a request: ${violation}`)
    if (options.out) console.log(`\nresult.json, summary.md and remote.git are in ${options.out}`)
  }

  return { world, run, showPull, expectScripted, close }
}

function fail(why: string) {
  console.error(`The demo went wrong. ${why}`)
  process.exitCode = 1
}

/** The proof that each of a pull request's commits records. It is null for a commit that the action did not make. */
export const proofsOf = (pull) => pull.commits().map(({ message }) => stampOfCommit(message)?.proof ?? null)

/** Links to the stand-in lead nowhere once the demo ends, and only make a terminal harder to read. */
export const readable = (markdown: string) =>
  markdown.replace(/\[([^\]]+)\]\(http[^)]+\)/g, '$1').replace(/<\/?sub>|^<!-- aeon-(?:part|end).*\n+/gm, '')

function keep(run: Run, world: World, out: string) {
  mkdirSync(out, { recursive: true })
  writeFileSync(join(out, 'result.json'), `${JSON.stringify(run.result, null, 2)}\n`)
  writeFileSync(join(out, 'summary.md'), run.summary)
  rmSync(join(out, 'remote.git'), { recursive: true, force: true })
  execFileSync('git', ['clone', '--quiet', '--bare', world.repo.gitDir, join(out, 'remote.git')])
}
