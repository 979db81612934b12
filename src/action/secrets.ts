import * as core from '@actions/core'
import { PROXY_ADDRESS_VARIABLES, proxyLogin } from '../core/secrets/proxy.js'
import { Secrets } from '../core/secrets/secrets.js'
import { splitLines, tokenWords } from '../core/text/lists.js'
import type { Environment } from './runner.js'

const SECRET_NAME =
  /^(?:INPUT|ACTIONS|GITHUB|GH|ANTHROPIC|AWS|AZURE)_.*(?:TOKEN|TOKEN_BEDROCK|SECRET|(?:API|ACCESS)[_-]KEY)$/i

const SECRET_HEADER = /auth|key|token|secret|pass|cookie|credential|signature/i
/**
 * Under a header name that suggests no secret, only a value this long counts as one. A shorter one may be a label such
 * as a team's name, which must not be redacted from the repo's code.
 */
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
