import { remember, type World } from './world.js'

const INERT = /```[\s\S]*?```|`[^`\n]*`|<!--[\s\S]*?-->/g
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+\/[\w.-]+)?#|GH-|https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/issues\/)(\d+)\b/gi

/** The issues that a pull request's body promises to close. Keywords count only against the default branch. */
export function closingIssues({ repo, base, body }) {
  if (base !== repo.defaultBranch) return []
  const named = [...body.replace(INERT, '\0').matchAll(CLOSING)].map(([, short, linked, number]) =>
    repo.world.repo(short ?? linked ?? repo.fullName)?.item(number),
  )
  return [...new Set(named)].filter((item) => item && !item.isPull)
}

export function closingPulls(world: World, issue) {
  const index = world.view(['closing'], () => {
    const byIssue = new Map()
    for (const pull of world.repos.flatMap((repo) => repo.pulls)) {
      for (const closed of closingIssues(pull)) remember(byIssue, closed, () => []).push(pull)
    }
    return byIssue
  })
  return index.get(issue) ?? []
}
