import { holdsCredential } from '../../core/secrets/redact.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import { stripInvisible } from '../../core/text/hidden.js'

/** secretlint slows down with each match, so it reads a piece at a time. The overlap is longer than any key. */
const PIECE_CHARS = 64_000
const OVERLAP_CHARS = 12_000
/**
 * The filter lets a comment switch the scan off, and runs even when it is marked as disabled.
 * The Slack rule takes names such as xapp-status-icon for tokens, and our own shapes cover the real ones.
 */
const LEFT_OUT = /-(?:filter-comments|slack)$/

/** Whether text holds one of the run's secrets, a known kind of token, or anything that secretlint's rules find. */
export async function holdsSecret(text: string, secrets: Secrets): Promise<boolean> {
  // Without its NULs, UTF-16 reads as plain text.
  for (const form of new Set([text, stripInvisible(text.replaceAll('\0', ''))])) {
    if (secrets.appearIn(form) || holdsCredential(form)) return true
    for (let at = 0; at < form.length; at += PIECE_CHARS) {
      if (await secretlintFinds(form.slice(at, at + PIECE_CHARS + OVERLAP_CHARS))) return true
    }
  }
  return false
}

async function secretlintFinds(content: string): Promise<boolean> {
  const [{ lintSource }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ])
  const rules = preset.rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule }))
  const { messages } = await lintSource({
    source: { content, filePath: 'patch.txt', ext: '.txt', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  })
  return messages.length > 0
}
