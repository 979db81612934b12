import { sameName } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { clip, digest, oneLine, slugify } from '../../../core/text/text.js'
import { issuesByLabel } from '../../../github/issues/by-label.js'
import type { History } from '../../../github/pulls/history.js'
import { TASKS } from '../build/prompts.js'
import { listedIssue, targetIssue } from '../issue/candidate.js'
import type { Candidate, FeatureContext, SurveyedRepo } from '../work.js'

const PREFERRED_LABELS = ['bug', 'enhancement', 'good first issue']
const NOT_FOR_US = /^(?:won'?t ?fix|duplicate|invalid|question)$/i

/** What `target` itself asks for. `--fix-issues` allows issues only. */
export async function askedFor(surveyed: SurveyedRepo, context: FeatureContext): Promise<Candidate[]> {
  const { issue, instruction, fixIssues } = context.target
  if (issue) return [await targetIssue(surveyed, issue, context)]
  if (!instruction || fixIssues) return []
  return [{ ...inWords('instruction', instruction, context), asked: true }]
}

export function inWords(
  kind: 'instruction' | 'idea',
  raw: string,
  { secrets, instructions }: FeatureContext,
): Candidate {
  // The builder gets the raw words, as it may need a URL in them. Everything that is shown gets the redacted ones.
  const text = secrets.redact(raw)
  // Spacing, letter case and a full stop do not make it other work.
  const essence = oneLine(text)
    .toLowerCase()
    .replace(/[.!]+$/, '')
  const brief = {
    instruction: `${TASKS.instruction}\n\n${raw}`,
    report: text,
    why: `${kind === 'idea' ? 'A planned feature' : 'Asked for'}: ${md.prose(clip(text, 500))}`,
    fingerprint: digest(instructions ?? ''),
  }
  return {
    name: clip(oneLine(text), 60),
    keys: [[slugify(essence, 32), digest(essence)].filter(Boolean).join('-')],
    kind,
    selfPicked: kind === 'idea',
    open: async () => brief,
  }
}

/** Open issues that nobody has taken, the preferred labels first. */
export async function pickedIssues(surveyed: SurveyedRepo, context: FeatureContext): Promise<Candidate[]> {
  const { issueLabel } = context.settings
  const issues = await issuesByLabel(context.github, surveyed.history.repo.name, [issueLabel, ...PREFERRED_LABELS])
  return issues.flatMap((issue) => {
    const labelled = issue.labels.some((label) => sameName(label, issueLabel))
    const taken = issue.assigned || issue.labels.some((label) => NOT_FOR_US.test(label))
    return labelled || !taken ? [{ ...listedIssue(surveyed, issue, 'picked', context), selfPicked: !labelled }] : []
  })
}

export function improvement({ history }: SurveyedRepo, context: FeatureContext): Candidate {
  const brief = {
    instruction: TASKS.improvement,
    why: 'Nobody asked for this change. It was found by reading the code.',
    fingerprint: codeFingerprint(history, context),
    openEnded: true,
  }
  return {
    name: 'An improvement',
    keys: [nextKey(history, 'improvement')],
    kind: 'improvement',
    selfPicked: true,
    open: async () => brief,
  }
}

/**
 * The key for work that the model chooses, such as `improvement-3`. The number rises only when that pull request is
 * closed or merged, so while it is open no run builds another.
 */
export function nextKey({ pulls }: History, kind: string): string {
  const used = pulls.filter(({ state }) => state !== 'open').flatMap(({ stamp }) => stamp.keys)
  const numbers = used.map((key) => (key.startsWith(`${kind}-`) && Number(key.slice(kind.length + 1))) || 0)
  return `${kind}-${Math.max(0, ...numbers) + 1}`
}

/** Changes with the code or the guidance, which gives a search that found nothing fresh attempts. */
export function codeFingerprint({ repo }: History, { instructions, settings }: FeatureContext): string {
  return digest(repo.defaultBranch?.sha ?? '', instructions ?? '', JSON.stringify(settings.staleModels))
}

/** Branches whose pull request was refused. They are built and verified already. */
export function strandedWork({ stranded }: SurveyedRepo, { target }: FeatureContext): Candidate[] {
  return stranded
    .filter(({ stamp }) => !target.fixIssues || stamp.issue !== undefined)
    .map(({ name, stamp }) => ({
      name: `Branch ${name}`,
      keys: [stamp.keys[0] ?? name, ...stamp.keys.slice(1)],
      kind: stamp.kind ?? '',
      issue: stamp.issue,
      selfPicked: false,
      open: async () => ({ instruction: '', fingerprint: digest(name) }),
    }))
}
