import { isHalted, isPublished, type Outcome } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import { inert } from '../../../core/text/inert.js'
import * as md from '../../../core/text/markdown.js'
import { clip, count, oneLine } from '../../../core/text/text.js'
import { isoDate } from '../../../core/time.js'
import { type Announcement, announcementSchema, postRoom } from '../build/prompts.js'
import { suggestions } from '../build/request.js'
import type { Handled, RepoResult } from '../work.js'

export function summary(strategy: string, rows: RepoResult[], post: string | undefined): string {
  const busy = rows.filter(({ handled, unreached }) => handled.length > 0 || unreached)
  const idle = rows.filter((row) => !busy.includes(row)).map(({ repo, idle }) => [md.text(repo), md.text(idle)])
  const idleTable = idle.length > 0 && md.table(['Repo', 'Why nothing was built'], idle)
  const announcement = announcementOf(rows[0]?.main?.outcome)
  const suggested = announcement && suggestions(announcement)
  return md.blocks([
    `## feature: ${strategy}`,
    headline(rows),
    ...busy.map(({ repo, handled, unreached }) =>
      md.blocks([
        `### ${md.text(repo)}`,
        ...handled.map(describeWork),
        unreached && 'The run stopped before this repo, which goes first next time.',
      ]),
    ),
    post && `### Post draft\n\n${md.codeBlock(post)}`,
    suggested && `### Suggested settings\n\n${suggested}`,
    idleTable && busy.length > 0 && '### Other repos',
    idleTable && (idle.length > 10 ? md.details(`${idle.length} repos with nothing to build`, idleTable) : idleTable),
  ])
}

function headline(rows: RepoResult[]): string {
  const outcomes = rows.flatMap(({ handled }) => handled.map(({ outcome }) => outcome))
  const amount = (kind: Outcome['kind']): number => outcomes.filter((outcome) => outcome.kind === kind).length
  const parts = [
    amount('opened') > 0 && `${count(amount('opened'), 'pull request')} opened`,
    amount('updated') > 0 && 'A commit was pushed',
    amount('previewed') > 0 && `${count(amount('previewed'), 'change')} verified`,
  ].filter(Boolean)
  const questions = amount('needs-info') > 0 ? `, ${count(amount('needs-info'), 'question')} to answer` : ''
  return `**${parts.join(', ') || 'No new work was published'}${questions}.**`
}

function describeWork({ name, outcome }: Handled): string {
  const kind = isHalted(outcome) && outcome.kind
  const lead = [name && `**${md.text(name)}**`, kind && `(${kind})`].filter(Boolean).join(' ')
  return name ? `${lead}: ${describeOutcome(outcome)}` : describeOutcome(outcome)
}

export function postDraft(rows: RepoResult[], serverUrl: string): string | undefined {
  const [{ repo = '', main = undefined } = {}] = rows
  if (!main || isHalted(main.outcome)) return undefined
  const url = `${serverUrl}/${repo}`
  // There is no announcement if an earlier run built the branch, so the post falls back on the title.
  const text = announcementOf(main.outcome)?.post ?? `An update is on its way to ${repo}. ${main.outcome.title}`
  return `${clip(plain(text), postRoom(url))} ${url}`
}

/** For a chat step: one full message for each pull request, and one for all that stood in the way. */
export function message(rows: RepoResult[], post: string | undefined, obstacles: Failure[]): string {
  const messages = rows.flatMap(({ repo, main }) => {
    if (!main || !isPublished(main.outcome)) return []
    const { kind, title, pull, warnings, writeUp } = main.outcome
    const heading = kind === 'updated' ? 'Repair Pushed' : post ? 'Repo Revived' : 'Feature Built'
    const told = announcementOf(main.outcome)
    const changes = writeUp?.changes.map(({ path, change }) => `- ${plain(path)}: ${plain(change)}`)
    return md.blocks([
      `*${heading} — ${isoDate(Date.now())} — ${repo}*`,
      told ? `${plain(told.name)}\n${plain(told.what)}` : [title, writeUp?.summary ?? ''].map(plain).join('\n').trim(),
      told && `Why this matters:\n${plain(told.why)}`,
      changes && `What was built:\n${changes.join('\n')}`,
      told && `How it works:\n${plain(told.how)}`,
      told && `What's next:\n${plain(told.next)}`,
      post && `Post draft:\n${post}`,
      ...warnings.map((warning) => `Note: ${warning.message}`),
      `PR: ${pull.url}`,
    ])
  })
  const lines = obstacles.map(({ target, message }) => `- ${plain(target)}: ${plain(message)}`)
  if (lines.length > 0) messages.push([`*Held Up — ${isoDate(Date.now())}*`, ...lines].join('\n'))
  return messages.join('\n\n---\n\n')
}

function announcementOf(outcome: Outcome | undefined): Announcement | undefined {
  return outcome && !isHalted(outcome) ? announcementSchema.loose().safeParse(outcome.writeUp?.extra).data : undefined
}

function plain(text: string): string {
  return inert(clip(oneLine(text), 1000))
}
