import { settlingPull } from '../../../change/admit/history-rules.js'
import { digest } from '../../../core/text/text.js'
import { DAY_MS } from '../../../core/time.js'
import type { GitHub } from '../../../github/client/client.js'
import { isStranded, type StampedBranch, stampedBranches } from '../../../github/git/branches.js'
import { type OurPull, pullsFromBranch } from '../../../github/pulls/history.js'
import { findHeadRepo } from '../../../github/repos/repos.js'
import { type Stamp, sharesKey } from '../../../record/stamp.js'
import type { Context } from '../../mode.js'
import { BRANCH_FOLDER } from '../names.js'
import type { Feed } from '../sources/feed.js'
import { toKind } from '../sources/values.js'
import type { Backlog, Cluster } from './backlog.js'
import { lapsedVerdicts, markDue } from './due.js'
import { withholdJudgesWords } from './notes.js'

const KEEP_MISSING_MS = 60 * DAY_MS

/** Brings the stored clusters in line with GitHub and the feeds, with no model. True if any known report's count rose. */
export async function reconcile(backlog: Backlog, feeds: Feed[], { github, instructions }: Context): Promise<boolean> {
  const adopt = adopterFor(backlog)
  linkPulls(backlog, backlog.history.pulls, adopt)
  const [branches, lapsed] = await Promise.all([unknownBranches(backlog, github), lapsedVerdicts(backlog, github)])
  linkPulls(backlog, await openedByHand(branches, backlog, github), adopt)
  for (const branch of branches.filter(isStranded)) {
    adopt(branch.stamp, 'Built by an earlier run.')
    const cluster = backlog.clusters.find((candidate) => sharesKey(keysOf(candidate), branch.stamp.keys))
    if (cluster && !cluster.pull) cluster.stranded = branch
  }
  // Stored notes may rest on private reports, if version 1 saved them or the repo has since been made public.
  for (const cluster of backlog.clusters) withholdJudgesWords(cluster, backlog)
  markDue(backlog, lapsed, instructions)
  return updateMembers(backlog, feeds)
}

function linkPulls({ clusters }: Backlog, all: OurPull[], adopt: ReturnType<typeof adopterFor>): void {
  const pulls = all.filter(({ state }) => state !== 'lifted')
  for (const { stamp, number } of pulls) adopt(stamp, `Built as pull request ${number}.`)
  const pullsByKey = Map.groupBy(
    pulls.flatMap((pull) => pull.stamp.keys.map((key) => ({ key, pull }))),
    ({ key }) => key,
  )
  for (const cluster of clusters) {
    cluster.pull ??= settlingPull(keysOf(cluster).flatMap((key) => pullsByKey.get(key)?.map(({ pull }) => pull) ?? []))
  }
}

/** A pull request that a person opened from our branch has no marker, so the commit says what it is for. */
async function openedByHand(branches: StampedBranch[], { history }: Backlog, github: GitHub): Promise<OurPull[]> {
  const lookUp = async ({ name, stamp, pull: known }: StampedBranch): Promise<OurPull[]> =>
    known ? (await pullsFromBranch(github, history.repo, name)).map((pull) => ({ ...pull, stamp })) : []
  return (await Promise.all(branches.map(lookUp))).flat()
}

/**
 * Returns a function that puts the reports named in a stamp of ours into a cluster. They are built already, so they
 * need no triage even if the cache was lost.
 */
function adopterFor(backlog: Backlog): (stamp: Stamp, note: string) => void {
  const waiting = new Map([...backlog.untriaged].map((report) => [report.key, report]))
  const homes = new Map(backlog.clusters.flatMap((cluster) => keysOf(cluster).map((key) => [key, cluster] as const)))
  return ({ keys, name, kind }, note) => {
    const reports = [...new Set(keys)].flatMap((key) => (homes.has(key) ? [] : (waiting.get(key) ?? [])))
    if (reports.length === 0) return
    const cluster = keys.map((key) => homes.get(key)).find(Boolean) ?? backlog.create(name, toKind(kind), 'BUILD', note)
    backlog.assign(cluster, reports)
    for (const { key } of reports) homes.set(key, cluster)
  }
}

/** Our branches that the history does not account for. They matter only when something might be built. */
async function unknownBranches({ clusters, untriaged, history }: Backlog, github: GitHub): Promise<StampedBranch[]> {
  const unbuilt = clusters.some(
    ({ record, pull, reports }) => record.verdict === 'BUILD' && !pull && reports.length > 0,
  )
  if (untriaged.size === 0 && !unbuilt) return []
  const home = await findHeadRepo(github, history.repo)
  const branches = home ? await stampedBranches(github, home, BRANCH_FOLDER) : []
  return branches.filter(({ name }) => !history.pulls.some(({ branch }) => branch === name))
}

function updateMembers(backlog: Backlog, feeds: Feed[]): boolean {
  const unread = new Set(feeds.filter(({ error }) => error).map(({ source }) => digest(source.name)))
  const now = Date.now()
  let rose = false
  for (const cluster of [...backlog.clusters]) {
    const counts = new Map(cluster.reports.map(({ key, count }) => [key, count]))
    const { record } = cluster
    for (const member of record.members) {
      const count = counts.get(member.key)
      rose ||= (count ?? 0) > member.count
      member.count = count ?? member.count
      if (cluster.pull?.state === 'merged') member.countAtMerge ??= member.count
      if (count !== undefined) member.missingSince = undefined
      else if (!unread.has(member.source)) member.missingSince ??= now
    }
    if (cluster.pull) continue
    record.members = record.members.filter(({ missingSince = now }) => now - missingSince <= KEEP_MISSING_MS)
    if (record.members.length === 0) backlog.remove(cluster)
  }
  return rose
}

function keysOf({ record }: Cluster): string[] {
  return record.members.map(({ key }) => key)
}
