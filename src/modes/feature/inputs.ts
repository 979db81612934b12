import { z } from 'zod'
import { listOf, optionalText, parsedBy, refuse } from '../../action/fields.js'
import type { Runner } from '../../action/runner.js'
import type { Repo } from '../../core/repo.js'
import { splitAtArrows, splitLines } from '../../core/text/lists.js'
import { type ListedRepo, repoList } from '../repo-list.js'
import { parsePlace, parseTarget, type Target } from './target.js'

export interface Idea {
  /** Undefined when the line names none. */
  repo: Repo | undefined
  text: string
}

export interface StaleModel {
  old: string
  replacement: string
}

export interface Settings {
  target: Target
  /** Whether `target` was left blank. On an issue event the target is then that issue. */
  defaulted: boolean
  repos: ListedRepo[]
  issueLabel: string
  ideas: Idea[]
  staleModels: StaleModel[]
  review: string
}

export function featureInputs(runner: Runner): z.ZodType<Settings> {
  const target = parsedBy((text) => ({ target: parseTarget(text, runner), defaulted: !/^[a-z]/i.test(text) }))
  return z
    .object({
      target: z.string().default('').transform(target),
      repos: repoList(runner),
      'issue-label': z.string().default('ai-build'),
      ideas: listOf(untickedLines, (line) => parseIdea(line, runner)),
      'stale-models': listOf(splitLines, parseStaleModel),
      review: optionalText,
    })
    .transform((inputs) => ({
      ...inputs.target,
      repos: inputs.repos,
      issueLabel: inputs['issue-label'],
      ideas: inputs.ideas,
      staleModels: inputs['stale-models'],
      review: inputs.review ?? '',
    }))
}

/** A ticked line, such as `- [x] Add paging`, is done and is left out. */
function untickedLines(text: string): string[] {
  return splitLines(text).filter((line) => !/^\[x\]\s/i.test(line))
}

function parseIdea(line: string, runner: Runner): Idea {
  const text = line.replace(/^\[ \]\s+/, '')
  const place = parsePlace(text, runner)
  if (!place || place.issue) return { repo: undefined, text }
  return {
    repo: place.repo,
    text: place.instruction ?? refuse('say what to build, as in "owner/repo: add a --json flag".'),
  }
}

function parseStaleModel(line: string): StaleModel {
  const names = splitAtArrows(line)
  const [old = '', replacement = ''] = names
  if (names.length !== 2 || !names.every((name) => /^[\w.:/@-]+$/.test(name))) {
    refuse('write each line as "old-model -> new-model".')
  }
  return { old, replacement }
}
