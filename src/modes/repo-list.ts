import type { z } from 'zod'
import { listOf, refuse } from '../action/fields.js'
import type { Runner } from '../action/runner.js'
import { uniqueBy } from '../core/collections.js'
import { type Failure, failure } from '../core/errors.js'
import { parseRepo, type Repo, repoParts, sameName } from '../core/repo.js'
import { splitLines, withoutComment } from '../core/text/lists.js'
import { count } from '../core/text/text.js'
import { isBadToken } from '../github/client/errors.js'
import { ownedRepos } from '../github/repos/owners.js'
import type { Context } from './mode.js'
import { runIsPublic } from './privacy.js'

export interface ListedRepo {
  /** `owner/name` as it was typed. Until the list is expanded, the name may be `*`. */
  repo: Repo
  description: string | undefined
}

export interface RepoList {
  repos: ListedRepo[]
  /** One for each `owner/*` that could not be listed in full. */
  errors: Failure[]
}

const DESCRIPTION = /\s+(?:--?|[–—])(?:\s+|$)/
/** A comma ends a description only where another described repo follows it. */
const NEXT_DESCRIBED = /,\s*(?=\S+\/\S+\s+[-–—]\s)/

/** The `repos` input. Left blank, it is the workflow's own repo. */
export function repoList(runner: Runner): z.ZodType<ListedRepo[], string | undefined> {
  return listOf(splitEntries, (entry) => parseEntry(entry, runner.serverUrl)).prefault(runner.repo)
}

function splitEntries(text: string): string[] {
  return splitLines(text)
    .flatMap((line) => withoutComment(line).split(NEXT_DESCRIBED))
    .flatMap((line) => {
      const describedAt = DESCRIPTION.exec(line)?.index ?? line.length
      const names = line.slice(0, describedAt).match(/[^\s,;"'`<>[\]]+/g) ?? []
      return names.map((name, index) => (index === names.length - 1 ? name + line.slice(describedAt) : name))
    })
}

function parseEntry(entry: string, serverUrl: string): ListedRepo {
  const [name = '', ...words] = entry.split(DESCRIPTION)
  const description = words.join(' - ') || undefined
  // Any name in place of the star lets the one parser check the owner and the host.
  const named = parseRepo(name.replace(/\/\*$/, '/all'), serverUrl)
  if (!named) refuse('use owner/repo, the URL of a repo or owner/*. Put " - " before a description.')
  return { repo: name.endsWith('/*') ? named.replace(/\/all$/, '/*') : named, description }
}

/** Replaces each `owner/*` with that owner's repos. A repo comes once, where it was first named. */
export async function expandRepos(listed: ListedRepo[], context: Context): Promise<RepoList> {
  const lists = await Promise.all(
    withoutRepeats(listed).map((entry) =>
      entry.repo.endsWith('/*') ? expandOwner(entry, context) : { repos: [entry], errors: [] },
    ),
  )
  return { repos: withoutRepeats(lists.flatMap(({ repos }) => repos)), errors: lists.flatMap(({ errors }) => errors) }
}

async function expandOwner({ repo: target }: ListedRepo, context: Context): Promise<RepoList> {
  const { owner } = repoParts(target)
  try {
    const owned = await ownedRepos(context.github, owner)
    const isPublic = owned.some(({ isPrivate }) => isPrivate) && (await runIsPublic(context))
    const shown = owned.filter(({ name, isPrivate }) => !isPublic || !isPrivate || sameName(name, context.runner.repo))
    const problems = [
      owned.length === 0 &&
        `${owner} has no unarchived repo that the token can see. For private ones, pass an App token or a personal access token as github-token.`,
      // Even their names are private, so they are only counted.
      shown.length < owned.length &&
        `${count(owned.length - shown.length, 'private repo was', 'private repos were')} left out, because ${context.runner.repo} is public and so is its log. Run this workflow from a private repo.`,
    ]
    return {
      repos: shown.map(({ name }) => ({ repo: name, description: undefined })),
      errors: problems.flatMap((message) => (message ? [{ target, message }] : [])),
    }
  } catch (error) {
    if (isBadToken(error)) throw error
    return { repos: [], errors: [failure(target, error)] }
  }
}

function withoutRepeats(listed: ListedRepo[]): ListedRepo[] {
  const key = ({ repo }: ListedRepo): string => repo.toLowerCase()
  const described = Map.groupBy(
    listed.filter(({ description }) => description),
    key,
  )
  return uniqueBy(listed, key).map((entry) => described.get(key(entry))?.[0] ?? entry)
}
