import type { Failure } from '../../../core/errors.js'
import { inert } from '../../../core/text/inert.js'
import * as md from '../../../core/text/markdown.js'
import { clip, count, figure, oneLine } from '../../../core/text/text.js'
import type { Settings } from '../inputs.js'
import { barChart } from './chart.js'
import { countLabels, type Digest, type Item, type RepoItems, type StaleEntry } from './digest.js'

interface View {
  repoItems: RepoItems[]
  digest: Digest
  settings: Settings
  errors: Failure[]
}

// How many rows are in plain view, and how many there are with those in the fold. All of it fits a summary's 1 MiB.
const REPO_ROWS = { shown: 15, most: 1000 }
const STALE_ROWS = { shown: 15, most: 200 }
const LABEL_ROWS = { shown: 12, most: 500 }
const LABELS_PER_ROW = 4
const STALE_IN_MESSAGE = 5

const AGES: [name: string, upToDays: number][] = [
  ['Up to a week', 7],
  ['1 week to 1 month', 30],
  ['1 to 3 months', 91],
  ['3 to 12 months', 365],
  ['1 to 2 years', 730],
  ['Over 2 years', Infinity],
]

const issuesIn = (items: { kind: Item['kind'] }[]): number => items.filter(({ kind }) => kind === 'issue').length
const idleFor = (entry: StaleEntry): string => count(Math.floor(entry.days_since_update), 'day')

export function summary(view: View): string {
  const items = view.repoItems.flatMap((repo) => repo.items)
  return md.blocks([
    '## gh-triage',
    `**${headline(view)}** ${rule(view.settings, items)}`,
    view.errors.length > 0 && `> [!WARNING]\n> ${gaps(view)} See Problems, below.`,
    repoTable(view),
    staleTable(view),
    items.length > 0 && `### Time since the last update\n\n${ageChart(items)}`,
    items.length > 0 && `### Labels\n\n${labelSection(items)}`,
  ])
}

/** For a chat step. */
export function message(view: View): string {
  const { stale } = view.digest
  const lines = [
    `*gh-triage* - ${headline(view)}`,
    view.errors.length > 0 && gaps(view),
    ...stale.slice(0, STALE_IN_MESSAGE).map((entry) => {
      return `- ${idleFor(entry)}: ${inert(clip(oneLine(entry.title), 100))} ${entry.html_url}`
    }),
    stale.length > STALE_IN_MESSAGE && `${figure(stale.length - STALE_IN_MESSAGE)} more are stale.`,
  ]
  return lines.filter(Boolean).join('\n')
}

function headline({ repoItems, digest: { total_open: open, stale } }: View): string {
  const where = repoItems.length === 1 ? repoItems[0]?.repo : count(repoItems.length, 'repo')
  if (open === 0) return `Nothing is open in ${where}.`
  return `${count(open, 'open item')} in ${where}, ${stale.length > 0 ? figure(stale.length) : 'none'} stale.`
}

function rule({ staleDays, ignoreBotActivity, exemptLabels }: Settings, items: Item[]): string {
  const stale = `Stale means no ${ignoreBotActivity ? 'activity by a person' : 'update'} for over ${count(staleDays, 'day')}.`
  if (exemptLabels.length === 0) return stale
  const exempt = count(items.filter((item) => item.exempt).length, 'item is', 'items are')
  return `${stale} ${exempt} exempt (${exemptLabels.map(md.code).join(', ')}).`
}

function gaps({ errors }: View): string {
  return `These figures are incomplete: ${count(errors.length, 'repo or owner', 'repos or owners')} could not be read in full.`
}

function repoTable({ repoItems, digest }: View): string {
  const staleByRepo = Map.groupBy(digest.stale, ({ repo }) => repo)
  const counts = (items: Item[], stale: StaleEntry[]): string[] =>
    [items, stale]
      .flatMap((list) => [issuesIn(list), list.length - issuesIn(list)])
      .concat(items.filter(({ labels }) => labels.length === 0).length)
      .map(figure)
  const rows = repoItems
    .map((repo) => ({ ...repo, stale: staleByRepo.get(repo.repo) ?? [] }))
    .sort((a, b) => b.stale.length - a.stale.length || b.items.length - a.items.length)
    .map(({ repo, url, items, stale }) => [
      md.link(md.text(repo), url),
      ...counts(items, stale),
      stale[0] ? md.link(idleFor(stale[0]), stale[0].html_url) : '',
    ])
  const all = repoItems.flatMap(({ items }) => items)
  const total = ['All', ...counts(all, digest.stale)].map((cell) => `**${cell}**`)
  const header = ['Repo', 'Issues', 'PRs', 'Stale issues', 'Stale PRs', 'Unlabelled', 'Stalest']
  return foldedTable(header, rows.length > 1 ? [[...total, ''], ...rows] : rows, REPO_ROWS, 'repo', (row) => row)
}

function staleTable({ repoItems, digest: { stale } }: View): string | false {
  const row = (entry: StaleEntry): string[] => {
    const { repo, number, title, kind, html_url: url, labels } = entry
    const unlisted = labels.length - LABELS_PER_ROW
    return [
      idleFor(entry).replace(' ', '&nbsp;'),
      md.link(`${repoItems.length > 1 ? md.text(repo) : ''}#${number}`, url),
      kind === 'pr' ? 'PR' : 'Issue',
      md.text(clip(title, 120)),
      labels.slice(0, LABELS_PER_ROW).map(md.code).join(' ') + (unlisted > 0 ? ` +${unlisted}` : ''),
    ]
  }
  const header = ['Idle', 'Item', 'Kind', 'Title', 'Labels']
  return stale.length > 0 && `### Stalest\n\n${foldedTable(header, stale, STALE_ROWS, 'stale item', row)}`
}

function ageChart(items: Item[]): string {
  const groups = Map.groupBy(items, (item) => AGES.find(([, upToDays]) => item.daysSinceUpdate <= upToDays))
  return barChart(AGES.map((age) => [age[0], groups.get(age)?.length ?? 0]))
}

function labelSection(items: Item[]): string {
  const labels = countLabels(items)
  const unlabelled = `${count(items.filter((item) => item.labels.length === 0).length, 'item has', 'items have')} no label.`
  if (labels.length === 0) return unlabelled
  const rows = labels.slice(0, LABEL_ROWS.most).map(([label, amount]) => [md.code(label), figure(amount)])
  return md.blocks([
    unlabelled + (labels.length > LABEL_ROWS.shown ? ` The ${LABEL_ROWS.shown} most used labels:` : ''),
    barChart(labels.slice(0, LABEL_ROWS.shown)),
    md.details(count(labels.length, 'label'), md.table(['Label', 'Open items'], rows)),
    leftOut(labels.length - LABEL_ROWS.most, 'label'),
  ])
}

function foldedTable<T>(
  header: string[],
  entries: T[],
  { shown, most }: { shown: number; most: number },
  noun: string,
  row: (entry: T) => string[],
): string {
  const rows = entries.slice(0, most).map(row)
  const folded = rows.slice(shown)
  return md.blocks([
    md.table(header, rows.slice(0, shown)),
    folded.length > 0 && md.details(count(folded.length, `more ${noun}`), md.table(header, folded)),
    leftOut(entries.length - most, noun),
  ])
}

function leftOut(amount: number, noun: string): string | false {
  return amount > 0 && `_${count(amount, `further ${noun}`)} left out here, but included in \`result-file\`._`
}
