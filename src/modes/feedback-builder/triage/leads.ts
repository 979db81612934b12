import { posix } from 'node:path'
import type { Reader } from '../../../agent/reader.js'
import { type Citation, citationsIn } from '../../../core/citation.js'
import { groupBy } from '../../../core/collections.js'
import { isTestFile } from '../../../proof/test-files.js'
import { type Report, wordsOf } from '../sources/reports.js'

const MAX_TERMS = 12
const NOT_CODE = /\.(?:md|txt|rst|json|lock|ya?ml|svg|map)$|(?:^|\/)(?:dist|vendor)\//i
const CODE_LIKE =
  /(?<=`)[\w./-]{4,60}(?=`)|\b\w{4,40}(?=\()|\b[a-z]{1,30}(?:[A-Z_][a-z]{1,30}){1,5}\b|(?<=[?&])\w{3,30}(?==)/g

/** Where the reports' routes and names occur in the code, best first. Sending that along saves the judge a turn. */
export async function findLeads(reader: Reader, reports: Report[]): Promise<Citation[]> {
  const frames = await framesIn(reader, reports)
  if (frames.length > 0) return frames
  const routes = reports.flatMap(({ text }) => text.endpoint?.match(/\/[a-z][\w-]{2,}/gi) ?? [])
  const terms = [...new Set([...routes, ...(wordsOf(reports).join(' ').match(CODE_LIKE) ?? [])])].slice(0, MAX_TERMS)
  if (terms.length === 0) return []
  const hits = await reader.grep(['-F', ...terms.flatMap((term) => ['-e', term])])
  const termsIn = (text: string): number => terms.filter((term) => text.includes(term)).length
  const isCode = (path: string): boolean => !NOT_CODE.test(path) && !isTestFile(path)
  const byTerms = [...groupBy(hits, ({ path }) => path).values()]
    .map((lines) => ({ lines, score: termsIn(lines.map(({ text }) => text).join('\n')) }))
    .sort((a, b) => b.score - a.score)
    .flatMap(({ lines }) => lines.sort((a, b) => termsIn(b.text) - termsIn(a.text)).slice(0, 1))
  // A route's name is often only in the router, while its handler is in a file called after it.
  const handlers = (await reader.checkout.files())
    .filter((path) => routes.includes(`/${posix.parse(path).name}`))
    .map((path) => byTerms.find((hit) => hit.path === path) ?? { path, line: 1 })
  return [...handlers, ...byTerms].filter(({ path }) => isCode(path)).slice(0, 3)
}

/** The first lines of a stack trace that are in the repo. A deployed path may be longer or shorter than the repo's. */
async function framesIn({ checkout }: Reader, reports: Report[]): Promise<Citation[]> {
  const frames = reports.flatMap(({ trace }) => citationsIn(trace?.text ?? '')).filter(({ line }) => line > 1)
  const files = await checkout.files()
  const inRepo = frames.flatMap(({ path, line }) => {
    const [file] = files
      .filter((known) => `/${path}`.endsWith(`/${known}`) || known.endsWith(`/${path}`))
      .sort((a, b) => Math.abs(a.length - path.length) - Math.abs(b.length - path.length))
    return file ? [{ path: file, line }] : []
  })
  return inRepo.slice(0, 3)
}
