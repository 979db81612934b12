import { z } from 'zod'
import { isHalted, type Outcome, usedATry } from '../../change/outcome.js'
import type { Repo } from '../../core/repo.js'
import { digest } from '../../core/text/text.js'

const MAX_TRIES = 2
const MAX_REMEMBERED = 2000

// Stored formats: later versions must go on reading what this one writes. They hold hashes and counts only.

/** `print` is the fingerprint of the brief that was tried. */
export const tallySchema = z.object({ print: z.string(), tries: z.number() })

/** How many tries at one wording of some work have come to nothing. */
export type Tally = z.infer<typeof tallySchema>

export const stateSchema = z.object({
  version: z.literal(1),
  /** The repos that the last run did not reach. */
  waiting: z.array(z.string()),
  tallies: z.array(tallySchema.extend({ id: z.string() })),
})

type State = z.infer<typeof stateSchema>

export function emptyState(): State {
  return { version: 1, waiting: [], tallies: [] }
}

/** What keeps a schedule from paying for the same dead end every day. */
export class Memory {
  constructor(private readonly state: State) {}

  /** `told` is the tally in our comment on an issue, which outlasts the cache. */
  tally(repo: Repo, key: string, print: string, told: Tally | undefined): Tally {
    const known = [told, this.state.tallies.find(({ id }) => id === idOf(repo, key))]
    return { print, tries: Math.max(0, ...known.map((tally) => (tally?.print === print ? tally.tries : 0))) }
  }

  note(repo: Repo, key: string, tally: Tally): void {
    if (tally.tries === 0) return
    const id = idOf(repo, key)
    this.state.tallies = [...this.state.tallies.filter((old) => old.id !== id), { id, ...tally }].slice(-MAX_REMEMBERED)
  }

  /** The repos that have waited come first, and the rest keep their order. */
  inTurn<T extends { repo: Repo }>(items: T[]): T[] {
    const { waiting } = this.state
    const place = ({ repo }: T): number => waiting.indexOf(idOf(repo)) + 1 || waiting.length + 1
    return items.toSorted((a, b) => place(a) - place(b))
  }

  noteWaiting(repos: Repo[]): void {
    this.state.waiting = repos.map((repo) => idOf(repo))
  }
}

export function isSpent({ tries }: Tally): boolean {
  return tries >= MAX_TRIES
}

/** An answer settles the work at once, and so does the model offering an earlier pull request again. */
export function tallyAfter(tally: Tally, outcome: Outcome, openEnded: boolean, hadTheBudget: boolean): Tally {
  if (!isHalted(outcome)) return tally
  const answers = ['needs-info', 'not-reproduced', 'nothing-to-do', ...(openEnded ? ['declined', 'covered'] : [])]
  if (answers.includes(outcome.kind)) return { ...tally, tries: MAX_TRIES }
  return usedATry(outcome, hadTheBudget) ? { ...tally, tries: tally.tries + 1 } : tally
}

function idOf(repo: Repo, key = ''): string {
  return digest(repo.toLowerCase(), key)
}
