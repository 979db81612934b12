import type { Secrets } from '../core/secrets/secrets.js'
import { blocks } from '../core/text/markdown.js'
import { headAndTail } from '../core/text/text.js'
import { isApp } from '../github/client/actors.js'
import type { GitHub } from '../github/client/client.js'
import { type Comment, readDiscussion } from '../github/issues/comments.js'
import type { History } from '../github/pulls/history.js'
import { readReviews } from '../github/pulls/read.js'
import { readThreads } from '../github/pulls/review-threads.js'
import { writerCheck } from '../github/repos/repos.js'
import { hasMarker } from '../record/markers.js'
import { sharesKey } from '../record/stamp.js'
import type { ChangeRequest } from './request.js'

const COMMENTS_KEPT = 20
const CHARS_KEPT = 6000

/**
 * For work whose pull request was closed and then labelled for another try: what people said there. A writer's words
 * join the task, and anyone else's are evidence.
 */
export async function earlierTry(
  { repo, pulls }: History,
  keys: string[],
  github: GitHub,
  secrets: Secrets,
): Promise<Pick<ChangeRequest, 'instruction' | 'evidence'> | undefined> {
  const pull = pulls.find(({ state, stamp }) => state === 'lifted' && sharesKey(stamp.keys, keys))
  if (!pull) return undefined
  const item = { repo: repo.name, number: pull.number, isPull: true }
  const [{ comments }, reviews, threads] = await Promise.all([
    readDiscussion(github, item),
    readReviews(github, item),
    readThreads(github, item),
  ])
  const onLines = threads.flatMap(({ path, comments }) => comments.map((comment) => ({ ...comment, path })))
  const said: (Comment & { path?: string })[] = [...comments, ...reviews, ...onLines]
    .filter(({ author, body, minimized }) => body.trim() && !minimized && !isApp(author) && !hasMarker(body))
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
    .slice(-COMMENTS_KEPT)
  const isWriter = writerCheck(github)
  const byWriter = await Promise.all(said.map(({ author }) => isWriter(repo.name, author)))
  const words = (ofWriters: boolean, clean: (text: string) => string): string => {
    const chosen = said.filter((_, index) => byWriter[index] === ofWriters)
    const quoted = chosen.map(({ author, path, body }) => `${author}${path ? `, on ${path}` : ''}:\n${clean(body)}`)
    return headAndTail(blocks(quoted), CHARS_KEPT)
  }
  const [writers, others] = [words(true, secrets.cleanApproved), words(false, secrets.clean)]
  return {
    instruction: blocks([
      `An earlier pull request for this (${pull.number}) was closed, and a maintainer has asked for another try.`,
      writers && `Do not repeat what they objected to. They wrote there:\n\n${writers}`,
    ]),
    evidence: blocks([
      `The closed pull request: ${secrets.cleanPlain(pull.title)}`,
      others && `What others wrote there:\n\n${others}`,
    ]),
  }
}
