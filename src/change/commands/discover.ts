import { fileMap } from '../../agent/briefing.js'
import { startConversation } from '../../agent/conversation.js'
import { ModelError } from '../../agent/errors.js'
import type { Model } from '../../agent/model.js'
import { tagged } from '../../agent/prompt-parts.js'
import { readTools } from '../../agent/read-tools.js'
import { Reader } from '../../agent/reader.js'
import { blocks } from '../../core/text/markdown.js'
import { clip, headAndTail } from '../../core/text/text.js'
import type { Plan } from '../../proof/plan.js'
import { isTestFile } from '../../proof/test-files.js'
import type { GivenCommands } from '../../proof/toolchains/project.js'
import type { Workbench } from '../../proof/workbench.js'
import { COMMANDS_TOOL, DISCOVERY_SYSTEM } from './prompt.js'
import type { Trial, WorkedOut } from './trial.js'
import { describeTrial, ranTests, tryCommands } from './trial.js'

const MAX_TRIES = 3
const MAX_TURNS = 15
const MAP_CHARS = 8000
const FILE_CHARS = 6000
const FILES_SENT = 6
const OUTPUT_CHARS = 6000

/** The files that are sent unasked, best first. */
const SOURCES = [
  /^\.github\/workflows\/[^/]*(?:test|ci|build|main|check)[^/]*\.ya?ml$/i,
  /^(?:\.github\/|docs\/)?CONTRIBUTING(?:\.\w+)?$/i,
  /^(?:package\.json|pyproject\.toml|tox\.ini|Makefile|justfile|CMakeLists\.txt|meson\.build|Rakefile|(?:run[-_]?)?tests?\.sh|\.travis\.yml|\.gitlab-ci\.yml|\.circleci\/config\.yml)$/,
  /^\.github\/workflows\/(?!.*(?:codeql|publish|release|deploy|stale|label|lock|docs|scorecard))[^/]+\.ya?ml$/i,
]

export type Discovery = {
  /** The files that the answer came from. */
  sources: string[]
} & ({ found: WorkedOut; bench: Workbench } | { why: string })

/**
 * Has the model work out the commands, and tries each answer. Its setup command gets the network, so it is shown the
 * base commit alone: `plan` must be for a clone of that, and nothing here knows of the work to be done.
 */
export async function discoverCommands(
  model: Model,
  plan: Plan,
  detected: Trial,
  given: GivenCommands,
): Promise<Discovery> {
  const { files } = plan.project
  const reader = new Reader(await plan.checkout.copy(), model.secrets)
  const inFailedSetup = 'failedSetup' in detected ? detected.failedSetup.command.split(/\s+/) : []
  const sent = [
    ...new Set([
      ...files.filter((file) => inFailedSetup.includes(file)),
      ...SOURCES.flatMap((name) => files.filter((file) => name.test(file)).slice(0, 3)),
    ]),
  ]
  const excerpts = sent
    .slice(0, FILES_SENT)
    .map((path) => reader.excerpt(path, 1, undefined, FILE_CHARS).catch(() => ''))
  const nextAnswer = startConversation(model, {
    purpose: 'commands',
    files,
    system: DISCOVERY_SYSTEM,
    shared: '',
    task: blocks([
      tagged('files', fileMap(files, MAP_CHARS)),
      tagged('code', blocks(await Promise.all(excerpts))),
      `The sandbox has: ${await versionsIn(plan)}`,
      given.setupCommand && `The maintainer has set setup, and yours will be ignored: ${given.setupCommand}`,
      given.checkCommand && `The maintainer has set check, and yours will be ignored: ${given.checkCommand}`,
      await tell(detected),
    ]),
    tools: readTools(reader).filter(({ name }) => name !== 'history'),
    answer: COMMANDS_TOOL,
    maxTurns: MAX_TURNS,
    maxTokens: 8000,
  })
  const sources = (): string[] => reader.paths().filter((path) => files.includes(path) && !isTestFile(path))
  let objection: string | undefined
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const answer = await nextAnswer(objection).catch((error) => {
      if (!(error instanceof ModelError && error.kind === 'reply')) throw error
    })
    const check = given.checkCommand ?? answer?.check?.trim()
    if (!answer || answer.cannot || !check) return { sources: sources(), why: clip(answer?.cannot ?? '', 500) }
    const found = { setup: answer.setup?.trim() || 'none', check, report: answer.test_report?.trim() || undefined }
    const trial = await tryCommands(plan, found, given)
    if (!('failedSetup' in trial) && (given.checkCommand || (await ranTests(trial)))) {
      return { sources: sources(), found, bench: trial }
    }
    objection = await tell(trial)
  }
  return { sources: sources(), why: '' }
}

async function tell(trial: Trial): Promise<string> {
  const { what, output } = await describeTrial(trial)
  return blocks([what, tagged('output', headAndTail(output, OUTPUT_CHARS))])
}

async function versionsIn(plan: Plan): Promise<string> {
  const probe = `cd; for name in node python3 go rustc java ruby php dotnet gcc; do
    hash $name && echo $name $({ $name --version || $name version; } | grep -oE '[0-9]+[.][0-9.]+' | head -1)
  done 2>/dev/null
  for name in npm cargo mvn gradle composer cmake ninja meson make just; do hash $name 2>/dev/null && echo $name; done`
  return (await plan.shell.run(probe, { timeoutMs: 60_000 })).output.replaceAll('\n', ', ')
}
