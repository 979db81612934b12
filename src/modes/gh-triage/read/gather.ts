import pLimit from 'p-limit'
import { uniqueBy } from '../../../core/collections.js'
import { type Failure, failure } from '../../../core/errors.js'
import { type Repo, sameName } from '../../../core/repo.js'
import { count } from '../../../core/text/text.js'
import { DAY_MS } from '../../../core/time.js'
import { isBadToken } from '../../../github/client/errors.js'
import { MAX_CONCURRENT_REQUESTS } from '../../../github/client/transport.js'
import { countOpenItems, type OpenCount, type OpenItem, openItemPages } from '../../../github/issues/open-items.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import type { Settings } from '../inputs.js'
import type { Item, RepoItems } from '../report/digest.js'
import { Lister } from './listing.js'
import { lastTouchedByPeople } from './people.js'

/** Enough to keep every connection busy, yet few enough that a run which is cut short has whole repos to show. */
const REPOS_AT_ONCE = 2 * MAX_CONCURRENT_REQUESTS

/** Reads each repo in full or not at all. */
export async function gather(
  repos: Repo[],
  settings: Settings,
  context: Context,
): Promise<{ repoItems: RepoItems[]; errors: Failure[] }> {
  const now = Date.now()
  const lister = new Lister(now)
  const counts = await countOpenItems(context.github, repos)
  // A renamed repo answers to both its names. Errors use the name as given, since the new one may be private.
  const targets = uniqueBy(
    counts.map((counted, index) => ({ counted, name: repos[index] ?? '' })),
    ({ counted, name }) => (counted instanceof Error ? name : counted.name),
  )

  const read = async (name: Repo, counted: OpenCount | Error): Promise<RepoItems> => {
    if (counted instanceof Error) throw counted
    await requireShowable(context, { name, isPrivate: counted.isPrivate })
    const { name: repo, url, open } = counted
    const listed = open > 0 ? await lister.list((since) => openItemPages(context.github, repo, since), open) : []
    const items = await measure(listed, now, settings, context)
    context.log.info(`${repo}: ${count(items.length, 'open item')}`)
    return { repo, url, items }
  }
  const outcomes = await pLimit(REPOS_AT_ONCE).map(targets, ({ counted, name }) =>
    read(name, counted).catch((error) => {
      if (isBadToken(error)) throw error
      return failure(name, error)
    }),
  )
  return {
    repoItems: outcomes.filter((outcome) => 'items' in outcome),
    errors: outcomes.filter((outcome) => 'message' in outcome),
  }
}

async function measure(listed: OpenItem[], now: number, settings: Settings, context: Context): Promise<Item[]> {
  const { redact, cleanPlain } = context.secrets
  const daysSince = (time: number): number => (now - time) / DAY_MS
  const isExempt = ({ labels }: OpenItem): boolean =>
    labels.some((label) => settings.exemptLabels.some((exempt) => sameName(exempt, label)))
  const botsMayMatter = (item: OpenItem): boolean =>
    item.updatedAt > item.createdAt && daysSince(item.createdAt) > settings.staleDays && !isExempt(item)
  const touched = await lastTouchedByPeople(
    settings.ignoreBotActivity ? listed.filter(botsMayMatter) : [],
    now - settings.staleDays * DAY_MS,
    context,
  )
  return listed.map((item) => ({
    number: item.number,
    kind: item.kind,
    url: item.url,
    // GitHub shows titles and labels as plain text, so markup in them hides nothing and is kept.
    title: cleanPlain(item.title),
    labels: [...new Set(item.labels.map(redact))],
    exempt: isExempt(item),
    daysSinceUpdate: daysSince(item.updatedAt),
    daysIdle: daysSince(touched.get(item.number) ?? item.updatedAt),
  }))
}
