import { Reader } from '../../../agent/reader.js'
import { isHalted } from '../../../change/outcome.js'
import { formatCitation } from '../../../core/citation.js'
import { blocks } from '../../../core/text/markdown.js'
import { DAY_MS, isoDate } from '../../../core/time.js'
import { lastHumanCommit } from '../../../github/git/last-commit.js'
import { TASKS } from '../build/prompts.js'
import type { StaleModel } from '../inputs.js'
import type { Brief, Candidate, FeatureContext, SurveyedRepo } from '../work.js'
import { codeFingerprint, nextKey, pickedIssues } from './candidates.js'
import type { Picker } from './picker.js'

const KIND = 'revival'
const MIN_STARS = 100
const MIN_DAYS = 60
const REST_DAYS = 30
const HITS_A_MODEL = 30

/** One small, visible fix to a popular repo that has gone quiet. */
export const dormant: Picker = {
  async rate({ stars, history: { repo } }, { github }) {
    if (stars < MIN_STARS) return `It has fewer than ${MIN_STARS} stars.`
    const days = (Date.now() - (await lastHumanCommit(github, repo.name, repo.defaultBranch?.sha ?? ''))) / DAY_MS
    return days < MIN_DAYS ? `A person committed to it in the last ${MIN_DAYS} days.` : stars * Math.log10(days + 1)
  },
  rest: { days: REST_DAYS, kind: KIND, reason: `It was revived in the last ${REST_DAYS} days.` },
  async candidates(surveyed, context) {
    const keys: Candidate['keys'] = [`revive-${isoDate(Date.now())}`, nextKey(surveyed.history, KIND)]
    const issues = (await pickedIssues(surveyed, context)).map((issue) => asRevival(issue, keys))
    return [...(context.target.fixIssues ? [] : [audit(surveyed, keys, context)]), ...issues]
  },
}

function asRevival(issue: Candidate, keys: Candidate['keys']): Candidate {
  const open: Candidate['open'] = async () => {
    const brief = await issue.open()
    if (isHalted(brief)) return brief
    return { ...brief, instruction: blocks([TASKS.revivalIssue, brief.instruction]), commentState: undefined }
  }
  return { ...issue, keys: [...keys, ...issue.keys], kind: KIND, open }
}

function audit(surveyed: SurveyedRepo, keys: Candidate['keys'], context: FeatureContext): Candidate {
  const brief: Brief = {
    instruction: TASKS.revival,
    why: 'This repo has been quiet for a while.',
    fingerprint: codeFingerprint(surveyed.history, context),
    openEnded: true,
    findLeads: () => findLeads(surveyed, context),
  }
  return { name: 'A visible fix', keys, kind: KIND, selfPicked: true, open: async () => brief }
}

async function findLeads(surveyed: SurveyedRepo, context: FeatureContext): ReturnType<NonNullable<Brief['findLeads']>> {
  const { settings, pipeline, secrets, log } = context
  const { description, topics } = surveyed.about
  const about = secrets.clean(
    `The repo's description: ${description || 'none'}\nIts topics: ${topics.join(', ') || 'none'}`,
  )
  if (settings.staleModels.length === 0) {
    log.info('REPO_REVIVE_NO_MODEL_CONFIG: stale-models is empty, so model names are not audited.')
    return { evidence: about }
  }
  const reader = new Reader(await pipeline.openBase(surveyed.history.repo), secrets)
  const searches = settings.staleModels.map(async (model) => {
    const hits = await reader.matches(patternFor(model), undefined, true)
    return { model, hits: hits.slice(0, HITS_A_MODEL) }
  })
  const found = (await Promise.all(searches)).filter(({ hits }) => hits.length > 0)
  const lines = found.map(
    ({ model, hits }) => `${model.old} -> ${model.replacement}: ${hits.map(formatCitation).join(', ')}`,
  )
  return {
    evidence: blocks([lines.length > 0 && `Outdated model names:\n${lines.join('\n')}`, about]),
    cited: found.flatMap(({ hits }) => hits),
  }
}

/** `gpt-4` finds `gpt-4-turbo`, but neither `gpt-4o`, `gpt-4.1` nor its own replacement. */
function patternFor({ old, replacement }: StaleModel): string {
  return `(?<![a-z\\d])(?!\\Q${replacement}\\E(?![\\w-]|\\.\\d))\\Q${old}\\E(?![a-z\\d]|\\.\\d)`
}
