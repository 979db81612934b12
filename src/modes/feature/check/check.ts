import { haltIfNoCommand, haltOnSetup, searched } from '../../../change/commands/wording.js'
import type { Prepared } from '../../../change/commands/workbenches.js'
import { messageOf } from '../../../core/errors.js'
import type { Repo } from '../../../core/repo.js'
import type { RunReport } from '../../../core/run-report.js'
import { readRepo } from '../../../github/repos/repos.js'
import { isBlind, outputBesideTests } from '../../../proof/check-run.js'
import { checkLine } from '../../../proof/toolchains/project.js'
import { explainBlindBase, redNames } from '../../../proof/wording.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import { expandRepos, type ListedRepo } from '../../repo-list.js'
import { triggerRefusal } from '../../trigger.js'
import { skipped } from '../report/result.js'
import type { Checked } from './report.js'
import { toCheckReport } from './report.js'

/** Asked before the inputs are parsed, to tell whether a key is needed. */
export function isCheck(target = ''): boolean {
  return /^\s*check\b/i.test(target)
}

/** `target: check`: sets each repo up and runs its checks, as a build would. It writes nothing to GitHub. */
export async function check(named: Repo | undefined, listed: ListedRepo[], context: Context): Promise<RunReport> {
  const refusal = await triggerRefusal(context)
  if (refusal) return skipped('check', 'SKIP', refusal)
  const { repos, errors } = await expandRepos(named ? [{ repo: named, description: undefined }] : listed, context)
  const rows: Checked[] = []
  for (const { repo } of repos) {
    const startedAt = Date.now()
    const row = await context.log
      .group(`Check ${repo}`, () => checkRepo(repo, context))
      .catch((error) => ({ problem: messageOf(error) }))
    rows.push({ repo, tests: 0, failing: [], notes: [], ...row, totalMs: Date.now() - startedAt })
    await context.checkouts.release()
    if (context.signal.aborted) break
  }
  return toCheckReport(rows, errors)
}

async function checkRepo(name: Repo, context: Context): Promise<Partial<Checked>> {
  const { pipeline, model, github } = context
  const repo = await readRepo(github, name)
  await requireShowable(context, repo)
  const prepared = await pipeline.prepareBase(repo)
  const row = await describe(prepared, context)
  const unasked = row.problem && !model.available ? ' With a key, the model would try to work out the commands.' : ''
  return { ...row, problem: row.problem && row.problem + unasked }
}

async function describe(prepared: Prepared, { pipeline }: Context): Promise<Partial<Checked>> {
  const { trial } = prepared
  if ('failedSetup' in trial) {
    const { reason, output } = haltOnSetup(trial, prepared)
    return { setup: trial.failedSetup.command, problem: reason, output }
  }
  const halted = haltIfNoCommand(trial, prepared, pipeline.settings)
  const { commands } = trial.plan
  const base = await trial.base
  const noTests = (): string => {
    if (isBlind(base)) return explainBlindBase(base) + searched(prepared)
    return commands.tests.length > 0
      ? 'The checks name no test, so no change can be proven red-green. Set check-command, or test-report if their runner is not recognised.'
      : 'No tests were found, so no change can be proven red-green. If there are some, set check-command.'
  }
  return {
    setup: commands.setup,
    check: checkLine(commands),
    tests: base.tests.size,
    failing: redNames(base),
    checksMs: trial.suiteMs,
    notes: trial.installed.notes,
    problem: halted?.reason ?? (base.tests.size === 0 ? noTests() : undefined),
    output: outputBesideTests(base),
  }
}
