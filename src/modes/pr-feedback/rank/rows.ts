import { type Citation, formatCitation } from '../../../core/citation.js'
import { uniqueBy } from '../../../core/collections.js'
import type { Secrets } from '../../../core/secrets/secrets.js'
import { withoutQuery } from '../../../core/text/inert.js'
import { clip, digest, oneLine, slugify } from '../../../core/text/text.js'
import { headline } from '../../../github/pulls/log-excerpt.js'
import type { CheckedClaim } from '../judge/claims.js'
import { subjectLines } from '../judge/prompt.js'
import { inChild } from '../judge/stack.js'
import type { Facts } from '../read/gather.js'
import { botsOnly, type Parked, park, placeOf, type ReviewItem, type WorkingSet } from '../read/items.js'
import type { People } from '../read/people.js'
import type { CheckResult } from '../read/red-checks.js'
import type { Judgement } from '../state.js'
import { isCalledNit } from './nits.js'
import { type Disposition, dispositionOf, PRIORITIES, type Priority, priorityOf } from './rules.js'

const CLAIM_CHARS = 120

export interface Row {
  id: string
  priority: Priority
  /** Why the priority was rounded up. */
  rounded?: string
  where: string
  url: string | undefined
  who: string
  whoKind: 'human' | 'bot' | 'check'
  claim: string
  /** Undefined while it is unjudged. */
  disposition?: Disposition
  /** Only the author can carry it out. */
  handBack: boolean
  question?: string
  /** The change to make. Beside a question, it is only proposed. */
  fix?: string
  item?: ReviewItem
  checked?: CheckedClaim
  /** For a failed check. */
  excerpt?: string
  selected?: boolean
  /** Why it is left to the author. */
  held?: string
}

/** A claim, or a whole item, that needs no row. */
export interface Dropped {
  item: ReviewItem
  why: 'no-claim' | 'recap' | 'refuted-before' | 'fixed-since'
  /** For a recap: the id of the thread that covers it. */
  cover?: string
}

export interface Ranking {
  rows: Row[]
  dropped: Dropped[]
  awaiting: Parked[]
  held: Parked[]
  outdated: Parked[]
}

/** Turns the working set and its judgements into rows, in the order P1, P2, Nit. */
export function classify(
  facts: Facts,
  set: WorkingSet,
  judgements: Map<string, Judgement>,
  people: People,
  secrets: Secrets,
): Ranking {
  const ranking: Ranking = {
    rows: [],
    dropped: [],
    awaiting: [...set.awaiting],
    held: [...set.held],
    outdated: set.outdated,
  }
  for (const item of set.items) {
    const claims = claimsIn(item, judgements.get(item.key))
    if (item.otherwise && (claims ? claims.length === 0 : item.kind === 'promise')) continue
    const lines = subjectLines(item, secrets)
    if (!claims) ranking.rows.push(unjudgedRow(item, lines, people))
    else if (claims.length === 0) ranking.dropped.push({ item, why: 'no-claim' })
    for (const [index, claim] of claims?.entries() ?? []) {
      const why = reasonToDrop(item, claim)
      if (why) ranking.dropped.push({ item, why, cover: claim.same_as })
      else ranking.rows.push(claimRow(rowId(item, claims ?? [], index), item, claim, lines, people))
    }
  }
  const withRows = new Set(ranking.rows.map(({ item }) => item?.thread))
  for (const { thread, otherwise } of uniqueBy(set.items, (item) => item.thread)) {
    if (!thread || !otherwise || withRows.has(thread)) continue
    ranking[otherwise.list].push(park(thread, otherwise.reason, otherwise.who))
  }
  const rows = [...mergeRows(facts), ...checkRows(facts.checks), ...withoutRestatements(ranking.rows)]
  ranking.rows = rows.toSorted((a, b) => PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority))
  for (const { author: who, url } of uniqueBy(set.blockers.toReversed(), ({ author }) => author)) {
    const stillOwed = rows.some(({ item }) => item?.blocking && item.who === who)
    if (!stillOwed)
      ranking.awaiting.push({ where: 'review', who, url, reason: 'a new review, as changes were requested' })
  }
  return ranking
}

/** Once the author has answered a thread, it gets a row only for a promised change that is confirmed to be missing. */
function claimsIn({ kind }: ReviewItem, judgement: Judgement | undefined): CheckedClaim[] | undefined {
  return judgement?.claims.filter(({ verdict }) => kind !== 'promise' || verdict === 'confirmed')
}

function reasonToDrop({ thread }: ReviewItem, claim: CheckedClaim): Dropped['why'] | undefined {
  if (claim.same_as) return claim.refuted_before ? 'refuted-before' : 'recap'
  return !thread && claim.verdict === 'refuted' && claim.fixed_since ? 'fixed-since' : undefined
}

/** By the line of the comment, not by order, so that an id never comes to mean another claim. */
function rowId({ key, thread }: ReviewItem, claims: CheckedClaim[], index: number): string {
  if (thread && claims.length === 1) return key
  const at = claims[index]?.at
  const before = claims.slice(0, index).filter((claim) => claim.at === at).length
  return `${key}-${at}${before > 0 ? String.fromCharCode(97 + (before % 26)) : ''}`
}

function origin(
  item: ReviewItem,
  people: People,
  place?: Citation,
): Pick<Row, 'where' | 'url' | 'who' | 'whoKind' | 'item'> {
  const { thread, url, who, kind } = item
  const where = thread ? placeOf(thread) : place && !inChild(place) ? formatCitation(place) : kind
  return { where, url, who, whoKind: people.isBot(who) ? 'bot' : 'human', item }
}

function claimRow(id: string, item: ReviewItem, checked: CheckedClaim, lines: string[], people: People): Row {
  const { disposition, question } = dispositionOf(checked)
  const mayPost = item.thread !== undefined && botsOnly(item.thread, people)
  // What the reviewer thinks of their own claim says nothing of a fault that they did not see.
  const theirs = !checked.other_fault
  const calledNit = theirs && isCalledNit(lines, id === item.key ? 1 : checked.at)
  return {
    id,
    ...priorityOf(checked, { blocking: theirs && item.blocking, calledNit }),
    ...origin(item, people, checked.evidence?.[0]),
    claim: clip(`${theirs ? '' : 'Another fault here: '}${oneLine(checked.claim)}`, CLAIM_CHARS),
    disposition,
    question,
    handBack: (disposition === 'reply' || disposition === 'decline') && !mayPost,
    fix: disposition === 'fix' || question ? checked.fix : undefined,
    checked,
  }
}

/** An unjudged item is P2. A request for changes is P1, as it blocks the merge whatever it says. */
function unjudgedRow(item: ReviewItem, lines: string[], people: People): Row {
  const priority = item.blocking && !item.thread ? 'P1' : 'P2'
  const claim = clip(oneLine(lines.join(' ')), CLAIM_CHARS)
  return { id: item.key, priority, ...origin(item, people), claim, handBack: false }
}

/** Where a bot's later review body makes a finding again, that one supersedes the older. */
function withoutRestatements(rows: Row[]): Row[] {
  const finding = ({ item, whoKind, checked }: Row): string | undefined => {
    const place = checked?.evidence?.[0]
    if (item?.kind !== 'review' || whoKind !== 'bot' || !place) return undefined
    return [item.who, formatCitation(place), checked.kind, checked.verdict].join(' ')
  }
  const newest = new Map(rows.map((row) => [finding(row), row.item]))
  return rows.filter((row) => finding(row) === undefined || newest.get(finding(row)) === row.item)
}

function checkRows(checks: CheckResult[]): Row[] {
  const failed = checks.filter(({ state }) => state === 'failed')
  return failed.map(({ name, required, url, excerpt, job, needsPerson = false }, index): Row => {
    const slug = slugify(name, 40)
    const alike = (others: CheckResult[]): number => others.filter((other) => slugify(other.name, 40) === slug).length
    const twins = failed.slice(0, index).filter((other) => other.name === name && other.job?.workflow === job?.workflow)
    const suffix = alike(checks) > 1 || !slug ? digest(name, job?.workflow ?? '', `${twins.length}`).slice(0, 4) : ''
    return {
      id: ['check', slug, suffix].filter(Boolean).join('-'),
      priority: required ? 'P1' : 'P2',
      where: name,
      url: url?.startsWith('http') ? withoutQuery(url) : undefined,
      who: 'check',
      whoKind: 'check',
      claim: clip(oneLine(headline(excerpt) ?? 'Failed, and gave no reason'), CLAIM_CHARS),
      disposition: 'fix',
      handBack: needsPerson,
      fix: needsPerson ? 'do what the check asks, or run it again' : 'make the check pass',
      excerpt,
    }
  })
}

function mergeRows({ pull, stack: { parent } }: Facts): Row[] {
  if (pull.mergeable !== 'CONFLICTING') return []
  const fix = parent ? `restack on pull request ${parent.number}` : `rebase on ${pull.base}`
  const claim = `Conflicts with ${pull.base}: ${fix}`
  const origin = { where: 'merge', url: pull.url, who: 'check', whoKind: 'check' } as const
  return [{ id: 'merge', priority: 'P1', ...origin, claim, disposition: 'fix', handBack: true, fix }]
}
