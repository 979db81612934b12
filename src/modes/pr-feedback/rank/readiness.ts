import { count } from '../../../core/text/text.js'
import type { Facts } from '../read/gather.js'
import type { Ranking, Row } from './rows.js'

export type Code = 'PR_CLEAN' | 'PR_ITEMS' | 'PR_INCOMPLETE'

const UNFINISHED = { pending: 'still running', unapproved: 'awaiting approval', cancelled: 'cancelled' } as const

/** Plain sentences on what is not known yet. With any of them the pull request is not clean. */
export function gapsIn({ pull, checks, unread }: Facts): string[] {
  const checksRead = !unread.some(({ target }) => target === 'checks')
  const unfinished = Object.entries(UNFINISHED).map(([state, phrase]) => {
    const names = checks.filter((check) => check.state === state).map(({ name }) => name)
    const listed = [...names.slice(0, 5), ...(names.length > 5 ? ['…'] : [])].join(', ')
    return names.length > 0 && `${count(names.length, 'check')} ${phrase}: ${listed}.`
  })
  const gaps = [
    unread.length > 0 && `Not read: ${unread.map(({ target }) => target).join(', ')}.`,
    checksRead && checks.every(({ state }) => state === 'skipped') && 'No check has run on this commit.',
    ...unfinished,
    pull.mergeable === 'UNKNOWN' && 'GitHub has not yet worked out whether it can be merged.',
  ]
  return gaps.filter((gap) => gap !== false)
}

export function codeOf(facts: Facts, { rows, awaiting, held }: Ranking, unjudged: number): Code {
  if (facts.unread.length > 0 || unjudged > 0) return 'PR_INCOMPLETE'
  if (rows.length + awaiting.length + held.length > 0) return 'PR_ITEMS'
  return gapsIn(facts).length > 0 ? 'PR_INCOMPLETE' : 'PR_CLEAN'
}

/** The state of the pull request in one sentence, or nothing if it has no rows. It holds no outside text. */
export function headline(ranking: Ranking, code: Code): string {
  const { rows, awaiting, held } = ranking
  const allRefuted = rows.every(({ checked, priority }) => checked?.verdict === 'refuted' && priority === 'Nit')
  const isSettled = code === 'PR_ITEMS' && allRefuted && awaiting.length + held.length === 0
  return `${isSettled ? 'Nothing needs changing: ' : ''}${countsSentence(ranking)}`
}

/** Each row is counted once, under the first kind that fits it. */
function countsSentence({ rows, awaiting, held }: Ranking): string {
  const kinds: [(row: Row) => boolean, string, string?][] = [
    [({ id }) => id === 'merge', 'merge conflict'],
    [({ whoKind, priority }) => whoKind === 'check' && priority === 'P1', 'failing required check'],
    [({ whoKind }) => whoKind === 'check', 'failing optional check'],
    [({ disposition }) => !disposition, 'item not judged', 'items not judged'],
    [({ checked, priority }) => checked?.verdict === 'confirmed' && priority === 'P1', 'confirmed P1'],
    [({ checked }) => checked?.verdict === 'refuted', 'claim refuted', 'claims refuted'],
    [({ priority }) => priority === 'P1', 'requested change'],
    [({ priority }) => priority === 'P2', 'P2'],
    [() => true, 'nit'],
  ]
  const sorted = rows.map((row) => kinds.findIndex(([matches]) => matches(row)))
  const parts = kinds.flatMap(([, noun, plural], kind) => {
    const amount = sorted.filter((index) => index === kind).length
    return amount > 0 ? count(amount, noun, plural) : []
  })
  if (awaiting.length > 0) parts.push(`${awaiting.length} awaiting reviewer`)
  if (held.length > 0) parts.push(`${count(held.length, 'thread')} held open`)
  return parts.length > 0 ? `${parts.join(', ')}.` : ''
}
