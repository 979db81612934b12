import { refuse } from '../../action/fields.js'
import { type ItemRef, parseItem, parseRepo, type Repo } from '../../core/repo.js'
import type { Reviewed } from '../../record/receipt.js'

/** How the repo and the work are chosen. The `result` output calls it `branch`. */
export type Strategy = 'watched' | 'external' | 'dormant'

/** A target that ends in a new pull request. With no `repo`, the strategy chooses among `repos`. */
export interface BuildTarget {
  strategy: Strategy
  repo?: Repo
  issue?: number
  instruction?: string
  fixIssues: boolean
}

export type Target = BuildTarget | ({ strategy: 'repair' } & Reviewed) | { strategy: 'check'; repo?: Repo }

type Place = Pick<BuildTarget, 'repo' | 'issue' | 'instruction'>

/** Where `build:#42` and `build:<text>` point, and which addresses are GitHub's. */
interface Home {
  repo: Repo
  serverUrl: string
}

const FORMS = [
  'watched[:<feature>]',
  'external[:<owner/repo>[#N]]',
  'dormant[:<owner/repo>]',
  'build:<owner/repo>',
  'build:<issue URL, owner/repo#N or #N>',
  'build:<owner/repo>: <instruction>',
  'build:<instruction>',
  'repair:<owner/repo#N>@<40-character SHA>',
  'check[:<owner/repo>]',
]
const ADVICE = `use one of: ${FORMS.join(', ')}. Any of them may end in --fix-issues.`

// Phones and word processors turn two hyphens into a dash.
const FIX_ISSUES = /(?:^|\s)(?:--|[–—])fix-issues$/i

export function parseTarget(text: string, home: Home): Target {
  const fixIssues = FIX_ISSUES.test(text)
  const selector = text.replace(FIX_ISSUES, '').trim() || 'watched'
  const [, word = '', rest = ''] = /^([a-z]+)\s*(?::\s*([\s\S]*))?$/i.exec(selector) ?? []
  const repoIn = (name: string): Repo => parseRepo(name, home.serverUrl) ?? refuse(ADVICE)
  switch (word.toLowerCase()) {
    case 'repair':
      return { strategy: 'repair', ...parseRepair(rest, home) }
    case 'check':
      return { strategy: 'check', ...(rest && { repo: repoIn(rest) }) }
    case 'build':
      return { strategy: 'external', ...(parsePlace(rest, home) ?? parseInstruction(rest, home)), fixIssues }
    case 'watched':
      return { strategy: 'watched', ...(rest && { instruction: rest }), fixIssues }
    case 'external':
      return { strategy: 'external', ...(rest && (parsePlace(rest, home) ?? refuse(ADVICE))), fixIssues }
    case 'dormant':
      return { strategy: 'dormant', ...(rest && { repo: repoIn(rest) }), fixIssues }
    default:
      return refuse(ADVICE)
  }
}

function parseRepair(text: string, home: Home): Reviewed {
  const [, pull = '', sha = ''] = /^(\S+?)\s*@\s*([\da-f]{40})$/i.exec(text) ?? []
  return { ...(itemIn(pull, home) ?? refuse(ADVICE)), sha: sha.toLowerCase() }
}

/**
 * Text that is only a URL or a reference that could not be read is refused as a typing error, and not built as an
 * instruction.
 */
function parseInstruction(text: string, { repo }: Home): Place {
  return /^(?:https?:\S+|\S*#\S*|)$/i.test(text) ? refuse(ADVICE) : { repo, instruction: text }
}

/** An issue or a repo at the start of the text, and the instruction after it. */
export function parsePlace(text: string, home: Home): Place | undefined {
  const [, first = '', colon, rest = ''] =
    /^(https?:\/\/\S+?(?=:?(?:\s|$))|git@\S+?(?=:?(?:\s|$))|[^\s:]+)(\s*:)?\s*([\s\S]*)$/i.exec(text) ?? []
  const instruction = rest && { instruction: rest }
  const item = itemIn(/^\d+$/.test(text) ? `#${text}` : first, home)
  if (item) return { repo: item.repo, issue: item.number, ...instruction }
  const repo = parseRepo(first, home.serverUrl)
  // "src/client.ts should retry" starts like a repo too, so a bare name needs its colon.
  return repo && (!rest || colon || /^https?:/i.test(first)) ? { repo, ...instruction } : undefined
}

function itemIn(text: string, home: Home): ItemRef | undefined {
  return parseItem(text.startsWith('#') ? home.repo + text : text, home.serverUrl)
}
