import { chunks } from '../../../core/collections.js'
import { type Action, isApp } from '../../../github/client/actors.js'
import type { GitHub } from '../../../github/client/client.js'
import { mayBeTooHeavy } from '../../../github/client/errors.js'
import { type Activity, readActivity } from '../../../github/issues/activity.js'
import type { OpenItem } from '../../../github/issues/open-items.js'
import type { Context } from '../../mode.js'
import { isAllowedBot } from '../../trigger.js'

// A query of either size costs about one point. Ten events settle most items, and only the rest are read further back.
const GLANCE = { items: 50, events: 10 }
const LONG_LOOK = { items: 10, events: 100 }

interface Trail {
  item: OpenItem
  actions: Action[]
  /** Set while older events could still change the answer. */
  before?: string
}

type IsBot = (action: Action) => boolean

/** When a person last acted on each item, by its number. An item is stale if that was before `staleBefore`. */
export async function lastTouchedByPeople(
  items: OpenItem[],
  staleBefore: number,
  context: Context,
): Promise<Map<number, number>> {
  const { github, allowedBots } = context
  const isBot: IsBot = ({ by }) => isApp(by) || isAllowedBot(allowedBots, by)
  const follow = async (batch: Trail[], events: number, cursor?: string): Promise<void> => {
    const ids = batch.map(({ item }) => item.id)
    const activities = await readInPieces(github, ids, events, cursor)
    for (const [index, trail] of batch.entries()) {
      const { events = [], others = [], before } = activities[index] ?? {}
      trail.actions.push(...events, ...others)
      trail.before = events.every(isBot) || mayHideAnEdit(trail, staleBefore) ? before : undefined
    }
  }

  const trails: Trail[] = items.map((item) => ({ item, actions: [] }))
  const unsettled = (): Trail[] => trails.filter(({ before }) => before)
  await Promise.all(chunks(trails, GLANCE.items).map((batch) => follow(batch, GLANCE.events)))
  await Promise.all(chunks(unsettled(), LONG_LOOK.items).map((batch) => follow(batch, LONG_LOOK.events)))
  while (unsettled().length > 0) {
    await Promise.all(unsettled().map((trail) => follow([trail], LONG_LOOK.events, trail.before)))
  }
  return new Map(trails.map((trail) => [trail.item.number, lastTouch(trail, isBot)]))
}

/** A recent update with no recent event may be a bot's edit of an old comment, so older events must be read too. */
function mayHideAnEdit({ item, actions }: Trail, staleBefore: number): boolean {
  return item.updatedAt >= staleBefore && actions.every(({ at }) => at < staleBefore)
}

function lastTouch({ item: { createdAt, updatedAt }, actions }: Trail, isBot: IsBot): number {
  const byPerson = actions.reduce((last, action) => (isBot(action) ? last : Math.max(last, action.at)), createdAt)
  // GitHub's own date stands unless a bot acted last, as a person's update may leave no event.
  return actions.some((action) => isBot(action) && action.at > byPerson) ? Math.min(byPerson, updatedAt) : updatedAt
}

async function readInPieces(github: GitHub, ids: string[], events: number, cursor?: string): Promise<Activity[]> {
  try {
    return await readActivity(github, ids, events, cursor)
  } catch (error) {
    if (!mayBeTooHeavy(error) || ids.length === 1) throw error
    const activities: Activity[] = []
    for (const piece of chunks(ids, Math.ceil(ids.length / 5))) {
      activities.push(...(await readInPieces(github, piece, events)))
    }
    return activities
  }
}
