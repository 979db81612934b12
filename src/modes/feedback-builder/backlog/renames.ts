import type { GitHub } from '../../../github/client/client.js'
import { absentIfNotFound } from '../../../github/client/errors.js'
import { readRepo } from '../../../github/repos/repos.js'
import type { Attempts } from '../../../record/attempts.js'
import type { State } from '../state.js'
import { buildOf } from './backlog.js'

/**
 * Saved state may name repos that are no longer targets. If such a repo was only renamed, its records move to the new
 * name. Otherwise they are dropped. `targets` are in lower case.
 */
export async function followRenames(
  state: State,
  attempts: Attempts,
  targets: string[],
  github: GitHub,
): Promise<void> {
  const stored = new Set([...state.clusters, ...(state.groups ?? [])].map(({ repo }) => repo))
  for (const former of [...stored].filter((repo) => !targets.includes(repo))) {
    // GitHub answers to a repo's former names. If it fails, the next run asks again.
    const found = await readRepo(github, former)
      .catch(absentIfNotFound)
      .catch(() => 'unknown' as const)
    if (found === 'unknown') continue
    const repo = targets.find((target) => target === found?.name.toLowerCase() && !stored.has(target))
    if (repo) move(state, attempts, former, repo)
    state.clusters = state.clusters.filter((record) => record.repo !== former)
    state.groups = state.groups?.filter((record) => record.repo !== former)
  }
}

function move({ clusters, groups = [] }: State, attempts: Attempts, former: string, repo: string): void {
  for (const group of groups) if (group.repo === former) group.repo = repo
  for (const record of clusters.filter((cluster) => cluster.repo === former)) {
    const formerBuild = buildOf({ record })
    record.repo = repo
    attempts.inherit(buildOf({ record }), [formerBuild])
  }
}
