/** A token as git sends it, after `Basic`. The secret filter has to know this form too. */
export function gitCredentials(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString('base64')
}
