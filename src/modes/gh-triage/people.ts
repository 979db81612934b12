import { chunks } from '../../core/collections.js'
import { type Action, type Activity, readActivity, type TimelinePlace } from '../../github/activity.js'
import type { BacklogItem } from '../../github/backlog.js'
import type { GitHub } from '../../github/client.js'
import { mayBeTooHeavy } from '../../github/errors.js'
import type { Context } from '../mode.js'
import { isAllowedBot } from '../trigger.js'

// A query of either size costs one point. Most items are settled by the first look; the rest have a bot's long trail.
const FIRST_LOOK = { items: 50, events: 10 }
const LOOK_FURTHER = { items: 10, events: 100 }

interface Trail extends TimelinePlace {
  item: BacklogItem
  actions: Action[]
}

/** When a person last acted on each item, by its number. */
export async function lastTouchedByPeople(items: BacklogItem[], context: Context): Promise<Map<number, number>> {
  const isBot = ({ by }: Action): boolean => by.endsWith('[bot]') || isAllowedBot(context.allowedBots, by)
  const trails: Trail[] = items.map((item) => ({ id: item.id, item, actions: [] }))
  for (let open = trails, size = FIRST_LOOK; open.length > 0; size = LOOK_FURTHER) {
    const batches = chunks(open, size.items).map((batch) => readInPieces(context.github, batch, size.events))
    const activities = (await Promise.all(batches)).flat()
    for (const [index, trail] of open.entries()) {
      const { events = [], others = [], before } = activities[index] ?? {}
      trail.actions.push(...events, ...others)
      trail.before = events.every(isBot) ? before : undefined
    }
    open = open.filter(({ before }) => before)
  }
  return new Map(trails.map(({ item, actions }) => [item.number, lastTouch(item, actions, isBot)]))
}

function lastTouch(
  { createdAt, updatedAt }: BacklogItem,
  actions: Action[],
  isBot: (action: Action) => boolean,
): number {
  const byPerson = actions.reduce((last, action) => (isBot(action) ? last : Math.max(last, action.at)), createdAt)
  // Not every update leaves an event, and a commit is dated before its push. So only a bot's later act moves the date.
  return actions.some((action) => isBot(action) && action.at > byPerson) ? Math.min(byPerson, updatedAt) : updatedAt
}

async function readInPieces(github: GitHub, places: TimelinePlace[], events: number): Promise<Activity[]> {
  try {
    return await readActivity(github, places, events)
  } catch (error) {
    if (!mayBeTooHeavy(error) || places.length === 1) throw error
    const activities: Activity[] = []
    for (const piece of chunks(places, Math.ceil(places.length / 5))) {
      activities.push(...(await readInPieces(github, piece, events)))
    }
    return activities
  }
}
