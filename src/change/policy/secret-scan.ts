import { credentialsIn } from '../../core/secrets/redact.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import { stripInvisible } from '../../core/text/hidden.js'

/** Whether text holds one of the run's secrets, or a credential that was not in the text that it replaces. */
export function holdsSecret(text: string, secrets: Secrets, replaced = ''): boolean {
  const known = new Set(credentialsIn(replaced))
  // Without its NULs, UTF-16 reads as plain text.
  return [...new Set([text, stripInvisible(text.replaceAll('\0', ''))])].some(
    (form) => secrets.appearIn(form) || credentialsIn(form).some((credential) => !known.has(credential)),
  )
}
