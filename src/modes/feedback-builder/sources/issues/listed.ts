import { sum } from '../../../../core/collections.js'
import { parseItem, sameName } from '../../../../core/repo.js'
import { asList, asText, asWord, type Fields, fieldsOf, first } from '../formats/fields.js'
import { labelsOf } from '../formats/item.js'
import type { Item, Source } from '../source.js'
import { isFinished, kindOfLabels } from '../values.js'

/**
 * An issue's kind and count, and whether it is left out. It is the same for the `issues` source and for an exported
 * list.
 */
export function byIssueRules(issue: {
  type: string | undefined
  labels: string[]
  assigned: boolean
  upvotes: number
}): Pick<Item, 'kind' | 'count' | 'skipped'> {
  const finished = issue.labels.some(isFinished) ? 'had a label such as wontfix or duplicate' : undefined
  return {
    kind: kindOfLabels([issue.type, ...issue.labels]),
    count: 1 + issue.upvotes,
    skipped: issue.assigned ? 'had an assignee' : finished,
  }
}

/**
 * The further fields of an entry that comes from GitHub's REST API or `gh issue list --json`. Undefined for any other.
 */
export function listedIssue(fields: Fields, issueAt: (url: string) => number | undefined): Partial<Item> | undefined {
  const url = asText(first(fields, ['htmlurl', 'url'])) ?? ''
  const id = asText(fields.get('number'))
  const hasGitHubsUrl = url.endsWith(`/issues/${id}`) || url.endsWith(`/pull/${id}`)
  if (!id || !(hasGitHubsUrl || fields.has('labels'))) return undefined
  if (fields.has('pullrequest') || url.endsWith(`/pull/${id}`)) return { skipped: 'stood for a pull request' }
  const comments = fields.get('comments')
  const { skipped, kind, count } = byIssueRules({
    type: asWord(first(fields, ['type', 'issuetype'])),
    labels: labelsOf(fields),
    assigned: asList(fields.get('assignees')).length > 0,
    // A list has the number of comments, and not who wrote them.
    upvotes: upvotesIn(fields) + (typeof comments === 'number' ? comments : asList(comments).length),
  })
  const number = issueAt(url)
  return {
    id,
    ...(kind !== 'other' && { kind }),
    ...(count > 1 && { count }),
    ...(skipped && { skipped }),
    ...(number && { issue: { number } }),
  }
}

export function issueOfTarget({ repo }: Source, serverUrl: string): (url: string) => number | undefined {
  return (url) => {
    const item = parseItem(url, serverUrl)
    return sameName(item?.repo, repo) ? item?.number : undefined
  }
}

function upvotesIn(fields: Fields): number {
  const rest = fields.get('reactions') as Record<string, unknown> | undefined
  const groups = asList(fields.get('reactiongroups')).map(fieldsOf)
  const grouped = groups.filter((group) => group.get('content') !== 'THUMBS_DOWN')
  const counts = [
    Number(rest?.total_count) - Number(rest?.['-1'] ?? 0),
    ...grouped.map((group) => Number(asWord(group.get('users')))),
  ]
  return sum(counts.filter((count) => count > 0))
}
