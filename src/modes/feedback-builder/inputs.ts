import { posix } from 'node:path'
import { z } from 'zod'
import { flag, listOf, optionalText, refuse, wholeNumber } from '../../action/fields.js'
import type { Runner } from '../../action/runner.js'
import { uniqueBy } from '../../core/collections.js'
import { parseRepo, sameName } from '../../core/repo.js'
import { splitAtArrows, splitLines, tokenWords, unquoted } from '../../core/text/lists.js'
import { filterOf } from './sources/query.js'
import { SENTRY_LIST } from './sources/sentry/sentry.js'
import type { Source } from './sources/source.js'

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/

export interface Settings {
  sources: Source[]
  maxPulls: number
  minWeight: number
  /** Whether to answer issues in a comment. */
  comment: boolean
}

export function feedbackInputs(runner: Runner): z.ZodType<Settings> {
  return z
    .object({
      'feedback-sources': listOf(splitLines, (line) => parseSource(line, runner)),
      'feedback-token': optionalText,
      'max-prs': wholeNumber(1, 3).default(1),
      'min-weight': wholeNumber(1, 1_000_000).default(1),
      comment: flag,
    })
    .transform((inputs, context) => {
      const listed = uniqueBy(
        inputs['feedback-sources'],
        ({ kind, name, url, repo }) => `${kind} ${url ?? name} ${repo.toLowerCase()}`,
      )
      const tokens = splitLines(inputs['feedback-token'] ?? '').map(parseToken)
      const problem = tokenProblem(tokens, listed)
      if (problem) context.addIssue({ code: 'custom', path: ['feedback-token'], message: problem })
      const tokenFor = ({ host, hostname }: URL): string | undefined =>
        [host, hostname, undefined].flatMap((wanted) => tokens.filter((line) => line.host === wanted))[0]?.token
      const sources = listed.map((source) => ({
        ...source,
        token: source.url && tokenFor(source.url),
        siblings: listed.flatMap((other) => (areSiblings(source, other) ? (other.url ?? []) : [])),
      }))
      const comment = inputs.comment && sources.some(({ kind }) => kind === 'issues')
      return { sources, maxPulls: inputs['max-prs'], minWeight: inputs['min-weight'], comment }
    })
}

function areSiblings(a: Source, b: Source): boolean {
  return a.name === b.name && sameName(a.repo, b.repo) && filterOf(a.url) !== filterOf(b.url)
}

function parseSource(line: string, runner: Runner): Source {
  const [where = '', target, ...rest] = splitAtArrows(line).map((side) => side.replace(/^<(.*)>$/, '$1'))
  const form = 'write each line as "<url or file> -> owner/repo", or as "issues".'
  if (!where || rest.length > 0) refuse(form)
  const repo = target === undefined ? runner.repo : (parseRepo(target, runner.serverUrl) ?? refuse(form))
  if (/^issues$/i.test(where)) return { kind: 'issues', name: 'issues', repo }
  if (/^issues\s*:/i.test(where)) {
    const label = unquoted(where.replace(/^.*?:/, '').trim()) || refuse('name a label after "issues:".')
    return { kind: 'issues', name: `issues:${label}`, label, repo }
  }
  if (!/^[a-z][a-z\d+.-]*:\/\//i.test(where)) return { kind: 'file', name: parseFile(where, runner), repo }
  const url = URL.canParse(where) && !/\s/.test(where) ? new URL(where) : refuse(form)
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && LOOPBACK.test(url.hostname))) {
    refuse('use https. Plain http is allowed only on loopback.')
  }
  if (url.username || url.password) refuse('put credentials in feedback-token, not in the URL.')
  const kind = SENTRY_LIST.test(url.pathname) ? 'sentry' : 'endpoint'
  return { kind, name: url.origin + url.pathname.replace(/\/$/, ''), url, repo }
}

function parseFile(path: string, { workspace }: Runner): string {
  const slashed = (text: string): string => text.replaceAll('\\', '/')
  const name = posix.normalize(slashed(path).replace(`${slashed(workspace)}/`, ''))
  if (/^(?:\/|\.\.(?:\/|$)|[a-z]:)/i.test(name)) refuse('a file has to be inside the workspace.')
  return name
}

interface TokenLine {
  host: string | undefined
  token: string
}

function parseToken(line: string): TokenLine {
  const words = tokenWords(line)
  if (words.length < 2) return { host: undefined, token: words.join('') }
  const host = words[0]?.toLowerCase().replace(/^https?:\/\/|\/.*$|:$/g, '')
  return { host, token: words.slice(1).join(' ') }
}

function tokenProblem(tokens: TokenLine[], sources: Source[]): string | undefined {
  const form = 'give one line of "<host> <token>" for each host.'
  if (tokens.some(({ token }) => !/^[!-~]+$/.test(token)))
    return `a token is one word of plain ASCII. Give just that, or ${form}`
  if (tokens.every(({ host }) => host)) return undefined
  const hosts = new Set(sources.flatMap(({ url }) => url?.host ?? []))
  if (hosts.size > 1) return `one token would be sent to ${[...hosts].join(' and ')}. Instead, ${form}`
  return tokens.length > 1 ? `it has several lines, so ${form}` : undefined
}
