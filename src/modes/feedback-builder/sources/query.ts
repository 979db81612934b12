// A URL's query may hold credentials, which make its source private, and filters, which choose its reports.

const CREDENTIAL_PARAMETER = /token|key(?!word)|secret|(?<!as)sig|auth(?!or(?:s|_?id)?$)|pass|code|credential/i
/**
 * Plain words, as in `sort_key=created_at`, are not secrets. If they were, they would be blanked in reports and refused
 * in patches.
 */
const PLAIN_VALUE = /^[a-z]{1,15}(?:[-_.,][a-z]{1,15})?$/i
const ALWAYS_SECRET = /token|secret|pass|api.?key/i

export function mayHoldCredential(url: URL | undefined): boolean {
  return parametersOf(url).some(([name]) => CREDENTIAL_PARAMETER.test(name))
}

export function secretsIn(url: URL | undefined): string[] {
  return parametersOf(url)
    .filter(isSecret)
    .map(([, value]) => value)
}

/** The query less its secrets, which may be rotated. Keys are made from it, so it must never change. */
export function filterOf(url: URL | undefined): string {
  const filters = parametersOf(url).filter((parameter) => !isSecret(parameter))
  return filters
    .map((parameter) => parameter.join('='))
    .sort()
    .join('&')
}

function parametersOf(url: URL | undefined): [string, string][] {
  return [...(url?.searchParams ?? [])]
}

function isSecret([name, value]: [string, string]): boolean {
  return CREDENTIAL_PARAMETER.test(name) && (ALWAYS_SECRET.test(name) || !PLAIN_VALUE.test(value))
}
