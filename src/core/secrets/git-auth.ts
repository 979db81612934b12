/** A token as git sends it in `Authorization: Basic …`. `Secrets` has to redact this form too. */
export function gitCredentials(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString('base64')
}
