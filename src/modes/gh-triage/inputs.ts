import { z } from 'zod'
import { flag, names, wholeNumber } from '../../action/fields.js'
import type { Runner } from '../../action/runner.js'
import { type ListedRepo, repoList } from '../repo-list.js'

export interface Settings {
  repos: ListedRepo[]
  staleDays: number
  exemptLabels: string[]
  ignoreBotActivity: boolean
}

export function triageInputs(runner: Runner): z.ZodType<Settings> {
  return z
    .object({
      repos: repoList(runner).refine((repos) => repos.length > 0, 'name a repo, or leave it out to read this one.'),
      'stale-days': wholeNumber(1, 100_000).default(7),
      'exempt-labels': names,
      'ignore-bot-activity': flag,
    })
    .transform((inputs) => ({
      repos: inputs.repos,
      staleDays: inputs['stale-days'],
      exemptLabels: inputs['exempt-labels'],
      ignoreBotActivity: inputs['ignore-bot-activity'],
    }))
}
