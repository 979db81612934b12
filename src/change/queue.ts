import { remember } from '../core/collections.js'
import type { Repo } from '../core/repo.js'
import type { Checkouts } from '../workspace/checkouts.js'
import type { Outcome } from './outcome.js'
import { meaningOf } from './outcome.js'

export interface QueuedWork {
  repo: Repo
  selfPicked: boolean
}

interface Queue<Job, Done> {
  jobs: Job[]
  build(job: Job): Promise<Done>
  /** Whether a repo has had its share of this run. */
  enoughForRepo?(done: Done[]): boolean
  enoughForRun?(done: Done[]): boolean
}

/**
 * Builds the jobs in order. After a failed build it goes on, but drops the jobs that would fail the same way.
 * `unreached` are the jobs that were still waiting when the time or the money ran out, or the model's service failed.
 */
export async function workThrough<Job extends QueuedWork, Done extends { outcome: Outcome }>(
  { jobs, build, enoughForRepo, enoughForRun }: Queue<Job, Done>,
  checkouts: Pick<Checkouts, 'release'>,
): Promise<{ done: Map<Job, Done>; unreached: Job[] }> {
  const done = new Map<Job, Done>()
  const byRepo = new Map<Repo, Done[]>()
  const isDue = ({ repo, selfPicked }: Job): boolean => {
    const earlier = byRepo.get(repo) ?? []
    const stops = earlier.map(({ outcome }) => meaningOf(outcome).stops)
    return !stops.includes('repo') && !(selfPicked && stops.includes('own-picks')) && !enoughForRepo?.(earlier)
  }
  let waiting = jobs
  for (let job = waiting[0]; job; job = waiting[0]) {
    const { repo } = job
    const result = await build(job)
    done.set(job, result)
    remember(byRepo, repo, () => []).push(result)
    waiting = enoughForRun?.([...done.values()]) ? [] : waiting.slice(1).filter(isDue)
    if (meaningOf(result.outcome).stops === 'run') break
    // This frees the disk for the next repo. A folder that cannot be removed must not cost this one its report.
    if (waiting.length > 0 && waiting.every((next) => next.repo !== repo)) await checkouts.release(repo).catch(() => {})
  }
  return { done, unreached: waiting }
}
