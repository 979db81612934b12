import { z } from 'zod'
import { flag, oneOf, optionalText, parsedBy, refuse } from '../../action/fields.js'
import type { Runner } from '../../action/runner.js'
import { type ItemRef, parseItem } from '../../core/repo.js'
import { splitList } from '../../core/text/lists.js'
import { PRIORITIES, type Priority } from './rank/rules.js'

export type Selection =
  { policy: 'confirmed' } | { policy: 'all'; priority?: Priority } | { policy: 'ids'; ids: string[] }

export interface Settings {
  pull: ItemRef | undefined
  selection: Selection | undefined
  respond: boolean
  comment: boolean
  failOn: 'never' | 'P1' | 'P2'
  dataCommand: string | undefined
}

const ROW_ID = /^(?:[trc]\d+(?:-\d+[a-z]*)?|check-[\w-]+|merge)$/

export function prFeedbackInputs(runner: Runner): z.ZodType<Settings> {
  return z
    .object({
      'pull-request': z
        .string()
        .transform(parsedBy((value) => parsePull(value, runner)))
        .optional(),
      select: z.string().transform(parsedBy(parseSelection)).optional(),
      respond: flag,
      comment: flag,
      'fail-on': oneOf(['never', 'P1', 'P2']).default('never'),
      'data-command': optionalText,
    })
    .transform((inputs) => ({
      pull: inputs['pull-request'],
      selection: inputs.select,
      respond: inputs.respond,
      comment: inputs.comment,
      failOn: inputs['fail-on'],
      dataCommand: inputs['data-command'],
    }))
}

function parsePull(value: string, { repo, serverUrl }: Runner): ItemRef {
  const number = /^(?:PR *)?#?([1-9]\d{0,8})$/i.exec(value)?.[1]
  if (number) return { repo, number: Number(number) }
  return parseItem(value, serverUrl) ?? refuse("use a number, owner/repo#number or the pull request's URL.")
}

export function parseSelection(value: string): Selection {
  const words = splitList(value.toLowerCase().replaceAll('`', '')).flatMap((entry) => entry.split(/\s+/))
  const phrase = words.join(' ')
  if (phrase === 'confirmed' || phrase === 'all') return { policy: phrase }
  const priority = PRIORITIES.find((name) => new RegExp(`^(?:all )?${name}s?$`, 'i').test(phrase))
  if (priority) return { policy: 'all', priority }
  if (words.length > 0 && words.every((word) => ROW_ID.test(word))) return { policy: 'ids', ids: words }
  return refuse('use confirmed, all, all P1, or ids from the Id column of the table, such as t2041 or check-test.')
}
