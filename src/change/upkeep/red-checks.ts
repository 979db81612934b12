import { lacksPermission } from '../../github/client/errors.js'
import { type Check, readChecks, streamJobLog } from '../../github/pulls/checks.js'
import { logExcerpt, ONLY_OUR_GATE } from '../../github/pulls/log-excerpt.js'
import type { PullDetails } from '../../github/pulls/read.js'
import type { UpkeepServices } from './services.js'

const MAX_CHECKS = 5

export const CANNOT_READ_CHECKS =
  'Red checks are not repaired, as the token may not read them. Add "checks: read", "statuses: read" and "actions: read" to the job\'s permissions.'

/** A failed check as the builder gets it. Its text is cleaned. */
export interface RedCheck {
  id: string
  text: string
  log: string
}

/** The head's failed checks that say why they failed. Undefined if the token may not read them. */
export async function redChecksOf(
  pull: PullDetails,
  { github, secrets, runner }: UpkeepServices,
  isWanted: (name: string) => boolean = () => true,
): Promise<RedCheck[] | undefined> {
  const logOf = async ({ job, description }: Check): Promise<string> => {
    const stream = job && (await streamJobLog(github, pull.repo, job.id))
    const excerpt = stream && (await logExcerpt(stream))
    if (excerpt === ONLY_OUR_GATE) return ''
    return excerpt ? secrets.cleanPlain(excerpt) : job ? '' : secrets.clean(description)
  }
  // Our own workflow is among the head's checks when a review triggered it. Its failure is not one to repair.
  const isOurs = ({ job }: Check): boolean => Boolean(job?.workflow) && job?.workflow === runner.env.GITHUB_WORKFLOW
  try {
    const { sha, checks } = await readChecks(github, pull)
    const failed = checks
      .filter((check) => sha === pull.sha && check.state === 'failed' && !check.needsPerson)
      .filter((check) => isWanted(check.name) && !isOurs(check))
    const red = await Promise.all(
      failed.slice(0, MAX_CHECKS).map(async (check, index) => ({
        id: `check-${index + 1}`,
        text: `The check "${secrets.cleanPlain(check.name)}" failed.`,
        log: await logOf(check),
      })),
    )
    return red.filter(({ log }) => log)
  } catch (error) {
    if (lacksPermission(error)) return undefined
    throw error
  }
}
