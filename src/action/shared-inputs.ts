import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { splitLines, splitList, unquoted, withoutComment } from '../core/text/lists.js'
import { flag, listOf, names, oneOf, optionalText, positiveNumber, refuse } from './fields.js'

const REVIEW_APPS = [
  'chatgpt-codex-connector[bot]',
  'claude[bot]',
  'coderabbitai[bot]',
  'copilot-pull-request-reviewer[bot]',
  'cursor[bot]',
  'gemini-code-assist[bot]',
  'greptile-apps[bot]',
  'qodo-merge-pro[bot]',
  'sourcery-ai[bot]',
]

const login = (entry: string): string =>
  /^@?([\w-]+(?:\[bot\])?)$/i.exec(entry)?.[1] ?? refuse('use a login, with [bot] after the name of an App.')

export const runInputs = z.object({
  'github-token': z
    .string('pass the workflow token (github.token), an App token or a personal access token.')
    .regex(/^[!-~]+$/, 'a token has no spaces or line breaks. Check the secret that holds it.'),
  'dry-run': flag,
  'max-minutes': positiveNumber(7200).default(45),
  'allowed-bots': listOf(splitList, login).transform((bots) => (bots.length > 0 ? bots : REVIEW_APPS)),
})

export const modelInputs = z.object({
  model: z.string().regex(/^\S+$/, 'use a model id, such as claude-sonnet-5-6.').default('claude-sonnet-5-6'),
  effort: oneOf(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  'max-cost-usd': positiveNumber(10_000).default(5),
  instructions: optionalText,
})

/** A glob that matches nothing would protect nothing, and nobody would be told. */
const globs = listOf(splitLines, (line) => {
  const glob = unquoted(withoutComment(line))
  if (/,(?![^{]*\})/.test(glob)) refuse('put each glob on a line of its own.')
  if (/\\(?:\w|\*\*)/.test(glob)) refuse('use forward slashes.')
  return glob
})

/** Variables that hold the job's own credentials, or name the files that steer its later steps. */
export const JOB_VARIABLE = /^(?:INPUT_|ACTIONS_|ANTHROPIC_|GITHUB_(?:TOKEN|ENV|PATH|OUTPUT|STATE)$|GH_TOKEN$)/i

function sandboxVariable(name: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) refuse('list variable names only, and set their values under env.')
  if (JOB_VARIABLE.test(name)) {
    refuse("the job's own credentials and command files cannot enter the sandbox.")
  }
  return name
}

export const buildInputs = z.object({
  'setup-command': optionalText,
  'check-command': optionalText,
  'test-report': globs,
  'allowed-paths': globs,
  'protected-paths': globs,
  sandbox: oneOf(['offline', 'online', 'off']).default('offline'),
  'sandbox-env': listOf(splitList, sandboxVariable),
  'sandbox-paths': listOf(splitList, (path) => (isAbsolute(path) ? path : refuse('use an absolute path.'))),
  'base-branch': z
    .string()
    .regex(/^[^\s~^:?*[\\]+$/, 'use the name of a branch.')
    .transform((name) => name.replace(/^refs\/heads\//, ''))
    .optional(),
  draft: flag,
  labels: names,
  reviewers: listOf(
    splitList,
    (entry) => /^@?([\w-]+(?:\/[\w.-]+)?)$/.exec(entry)?.[1] ?? refuse('use a login, or org/team for a team.'),
  ),
  signoff: z.union([flag, z.string().regex(/^[^<>\n]{1,40} <[^<>\s]+@[^<>\s]+>$/)], {
    error: 'use true, false, or a name and address such as "Build Bot <bot@example.com>".',
  }),
  'correlation-id': z
    .string()
    .regex(/^[\w.:/#@+=-]{1,200}$/, 'use at most 200 letters, digits and . _ - : / # @ + =.')
    .optional(),
})
