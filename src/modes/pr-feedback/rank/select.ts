import type { Selection } from '../inputs.js'
import { botsOnly, ourReplies } from '../read/items.js'
import type { People } from '../read/people.js'
import type { Row } from './rows.js'

/** A bot may answer every reply, so the exchange ends here. */
const MAX_REPLIES_A_THREAD = 2

/** Marks each row as selected, held, or both: a reply that asks the author is posted, and its thread stays open. */
export function select(rows: Row[], selection: Selection | undefined, people: People): Row[] {
  if (!selection) return rows
  return rows.map((row) => {
    if (selection.policy === 'ids' && !selection.ids.some((id) => names(id, row))) return row
    const byPolicy = selection.policy !== 'ids' && (outOfReach(row, people) ?? outsidePolicy(row, selection))
    const barred = cannotAct(row, people) ?? byPolicy
    return barred ? { ...row, held: barred } : { ...row, selected: true, held: staysOpen(row) }
  })
}

/** The ids that name no row. */
export function unknownIds(rows: Row[], selection: Selection | undefined): string[] {
  return selection?.policy === 'ids' ? selection.ids.filter((id) => !rows.some((row) => names(id, row))) : []
}

/** A comment's id alone names all of its rows. */
function names(id: string, row: Row): boolean {
  return id === row.id || id === row.item?.key
}

function cannotAct({ id, disposition, item, whoKind, handBack }: Row, people: People): string | undefined {
  if (id === 'merge') return 'needs a merge decision'
  if (whoKind === 'check' && handBack) return 'needs more than a change to the code'
  if (!disposition) return 'not judged'
  const replies = item?.thread ? ourReplies(item.thread, people).length : 0
  return replies >= MAX_REPLIES_A_THREAD ? 'answered twice already' : undefined
}

function outOfReach({ item }: Row, people: People): string | undefined {
  if (!item || (item.thread ? botsOnly(item.thread, people) : people.mayAnswer(item.who))) return undefined
  const person = (item.thread?.comments ?? item.subject).some((c) => !people.isBot(c.author) && !people.markOf(c))
  return person ? 'a person wrote it' : 'its bot is not in allowed-bots'
}

function outsidePolicy(row: Row, selection: Selection): string | undefined {
  const { priority, whoKind, checked } = row
  if (selection.policy === 'all') {
    return selection.priority && selection.priority !== priority ? `not ${selection.priority}` : undefined
  }
  if (whoKind === 'check' || priority === 'Nit' || checked?.verdict === 'confirmed') return undefined
  if (checked?.verdict === 'latent') return 'nothing triggers it today'
  return inDoubt(row) ?? 'a judgement call'
}

function staysOpen(row: Row): string | undefined {
  if (row.question) return 'needs your decision'
  return row.handBack ? 'the reply is yours to post' : inDoubt(row)
}

function inDoubt({ checked, priority }: Row): string | undefined {
  if (checked?.verdict === 'unclear') return 'unclear'
  return checked?.verdict === 'refuted' && priority === 'P1' ? 'refuted, but the reviewer blocks on it' : undefined
}
