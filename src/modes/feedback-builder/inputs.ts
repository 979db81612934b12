import { posix } from 'node:path'
import { z } from 'zod'
import { listOf, optionalText, refuse, wholeNumber } from '../../action/fields.js'
import type { Runner } from '../../action/runner.js'
import { uniqueBy } from '../../core/collections.js'
import { parseRepo, type Repo } from '../../core/repo.js'
import { splitAtArrows, splitLines, tokenWords } from '../../core/text/lists.js'

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/

export interface Source {
  /** The URL less its query, or the file's path. It is what gets shown, and what reports' keys are made from. */
  name: string
  /** Undefined for a file in the workspace. */
  url: URL | undefined
  repo: Repo
  token: string | undefined
}

export interface Settings {
  sources: Source[]
  maxPulls: number
  minWeight: number
}

export function feedbackInputs(runner: Runner): z.ZodType<Settings> {
  return z
    .object({
      'feedback-sources': listOf(splitLines, (line) => parseSource(line, runner)),
      'feedback-token': optionalText,
      'max-prs': wholeNumber(1, 3).default(1),
      'min-weight': wholeNumber(1, 1_000_000).default(1),
    })
    .transform((inputs, context) => {
      const listed = uniqueBy(
        inputs['feedback-sources'],
        ({ name, url, repo }) => `${url ?? name} ${repo.toLowerCase()}`,
      )
      const tokens = splitLines(inputs['feedback-token'] ?? '').map(parseToken)
      const problem = tokenProblem(tokens, listed)
      if (problem) context.addIssue({ code: 'custom', path: ['feedback-token'], message: problem })
      const tokenFor = ({ host, hostname }: URL): string | undefined =>
        [host, hostname, undefined].flatMap((wanted) => tokens.filter((line) => line.host === wanted))[0]?.token
      const sources = listed.map((source) => ({ ...source, token: source.url && tokenFor(source.url) }))
      return { sources, maxPulls: inputs['max-prs'], minWeight: inputs['min-weight'] }
    })
}

function parseSource(line: string, runner: Runner): Source {
  const [where = '', target, ...rest] = splitAtArrows(line).map((side) => side.replace(/^<(.*)>$/, '$1'))
  const form = 'write each line as "<url or file> -> owner/repo".'
  if (!where || rest.length > 0) refuse(form)
  const repo = target === undefined ? runner.repo : (parseRepo(target, runner.serverUrl) ?? refuse(form))
  if (!/^[a-z][a-z\d+.-]*:\/\//i.test(where))
    return { name: parseFile(where, runner), url: undefined, repo, token: undefined }
  const url = URL.canParse(where) && !/\s/.test(where) ? new URL(where) : refuse(form)
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && LOOPBACK.test(url.hostname))) {
    refuse('use https. Plain http is allowed only on loopback.')
  }
  if (url.username || url.password) refuse('put credentials in feedback-token, not in the URL.')
  return { name: url.origin + url.pathname.replace(/\/$/, ''), url, repo, token: undefined }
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
