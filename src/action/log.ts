import * as core from '@actions/core'
import { stripInvisible } from '../core/hidden.js'
import { defuseCommands } from '../core/inert.js'
import { splitLines, tokenWords } from '../core/lists.js'
import type { Log } from '../core/log.js'
import { PROXY_ADDRESS_VARIABLES, proxyLogin } from '../core/proxy.js'
import { Secrets } from '../core/secrets.js'
import { clip, oneLine } from '../core/text.js'
import type { Environment } from './runner.js'

const ANNOTATION_LIMIT = 4000
const ANNOTATORS = { error: core.error, warning: core.warning, notice: core.notice }
const SECRET_NAME =
  /^(?:INPUT|ACTIONS|GITHUB|GH|ANTHROPIC|AWS|AZURE)_.*(?:TOKEN|TOKEN_BEDROCK|SECRET|(?:API|ACCESS)[_-]KEY)$/i

const SECRET_HEADER = /auth|key|token|secret|pass|cookie|credential|signature/i
/** Under any other name, a shorter value is a label such as a team's name, which the repo's code may well hold too. */
const LONG_HEADER_VALUE = 20

/** Starts from the credentials that the runner and the workflow gave this step, and has the runner mask them too. */
export function collectSecrets(env: Environment): Secrets {
  const secrets = new Secrets((secret) => core.setSecret(secret))
  for (const [name, value] of Object.entries(env)) {
    if (SECRET_NAME.test(name)) secrets.add(value?.trim())
  }
  // One token a line, each perhaps after a host.
  for (const line of splitLines(env['INPUT_FEEDBACK-TOKEN'] ?? '')) secrets.add(tokenWords(line).at(-1))
  for (const [, name = '', value = ''] of env.ANTHROPIC_CUSTOM_HEADERS?.matchAll(/^(.+?):(.*)$/gm) ?? []) {
    const credential = value.trim().replace(/^(?:bearer|basic) +/i, '')
    if (SECRET_HEADER.test(name) || credential.length >= LONG_HEADER_VALUE) secrets.add(credential)
  }
  for (const login of PROXY_ADDRESS_VARIABLES.map((name) => proxyLogin(env[name] ?? ''))) {
    for (const form of [login?.password, login?.url.password, login?.basic]) secrets.add(form)
  }
  return secrets
}

export function createLog(secrets: Secrets): Log {
  const safe = (text: string): string => defuseCommands(secrets.redact(stripInvisible(text)))
  let inGroup = false
  return {
    info: (text) => core.info(safe(text)),
    warning: (text) => core.warning(clip(safe(text), ANNOTATION_LIMIT)),
    annotate: ({ level, title, message, file, line }) =>
      ANNOTATORS[level](clip(safe(message), ANNOTATION_LIMIT), { title: safe(title), file, startLine: line }),
    async group(title, work) {
      // The runner cannot nest groups, so an inner one becomes a plain line.
      if (inGroup) {
        core.info(safe(title))
        return work()
      }
      inGroup = true
      return core.group(safe(oneLine(title)), work).finally(() => {
        inGroup = false
      })
    },
  }
}
