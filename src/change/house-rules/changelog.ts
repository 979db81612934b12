import type { Citation } from '../../core/citation.js'
import { blocks } from '../../core/text/markdown.js'
import { clip, oneLine } from '../../core/text/text.js'

const GUIDE = /^(?:\.github\/|docs?\/)?(?:AGENTS|CLAUDE|CONTRIBUTING|pull_request_template)(?:\.(?:md|rst|txt))?$/i
const CHANGELOG = /^(?:docs?\/)?(?:CHANGELOG|CHANGES|HISTORY|NEWS|RELEASE[-_]NOTES)(?:\.(?:md|rst|txt))?$/i
const FRAGMENT =
  /^(?:[\w-]+\/)?(?:\.changeset|\.changes|changelog\.d|changelog|changes|news|newsfragments)\/(?!README)[^.].*\.(?:md|rst|txt|ya?ml)$/i
const ENTRY =
  /change ?(?:set|log)|release[- ]notes?|news ?(?:fragment|entry|file)|whatsnew|\b(?:changes|history|news)\.(?:md|rst|txt)/i
const ASKS =
  /\b(?:add(?:ed)?|creat(?:e|ed)|updat(?:e|ed)|includ(?:e|ed)|write|edit|need|needs|requires?|must|should)\b/i
const LINES_QUOTED = 4

const CHANGESET = `A changeset is a new file .changeset/<a-few-words>.md. Write it yourself: front matter with a line "<package name>": patch or minor for each package that changes, then a sentence for users.`

/**
 * What the repo's own guides say about changelog entries, as a part of the builder's task. The guidance that every
 * build gets is cut short, and mostly loses these lines. Undefined if no guide speaks of an entry.
 */
export async function changelogRule(
  files: string[],
  read: (path: string) => Promise<string>,
): Promise<{ instruction: string; cited: Citation[] } | undefined> {
  const quotesIn = async (path: string): Promise<string[]> =>
    (await read(path))
      .split('\n')
      .filter((line) => ENTRY.test(line) && ASKS.test(line))
      .map((line) => `${path}: ${clip(oneLine(line), 300)}`)
  const quotes = (await Promise.all(files.filter((path) => GUIDE.test(path)).map(quotesIn))).flat()
  if (quotes.length === 0) return undefined
  const usesChangesets = files.includes('.changeset/config.json')
  const example = files.findLast((path) => FRAGMENT.test(path)) ?? files.find((path) => CHANGELOG.test(path))
  return {
    instruction: blocks([
      `If these lines of the repo's guides ask for a changelog entry for a change like yours, add one. Give no pull request number, as there is none yet.\n${quotes.slice(0, LINES_QUOTED).join('\n')}`,
      usesChangesets && CHANGESET,
    ]),
    cited: example && !usesChangesets ? [{ path: example, line: 1 }] : [],
  }
}
