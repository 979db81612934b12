const DOCS_URL = 'https://docs.github.com/rest'

/** An answer that GitHub gives to a well-formed request. `type` is how GraphQL names it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly type = 'UNPROCESSABLE',
    readonly errors?: object[],
  ) {
    super(message)
  }

  get answer() {
    const { status, message, errors } = this
    return { status, body: { message, errors, documentation_url: DOCS_URL, status: String(status) } }
  }
}

/** A request that breaks GitHub's published contract, or that needs something the stand-in lacks. */
export class Violation extends Refusal {}

export const notFound = (message = 'Not Found') => new Refusal(404, message, 'NOT_FOUND')
export const forbidden = (message: string) => new Refusal(403, message, 'FORBIDDEN')
export const unprocessable = (message: string) => new Refusal(422, message)
export const unimplemented = (what: string) => new Violation(400, `The stand-in does not implement ${what}`)

export const invalid = (resource: string, detail: object) =>
  new Refusal(422, 'Validation Failed', 'UNPROCESSABLE', [{ resource, code: 'custom', ...detail }])

export function found<T>(value: T, message?: string): NonNullable<T> {
  if (value === undefined || value === null) throw notFound(message)
  return value
}

export function checkLength(resource: string, field: string, text: string | undefined, most = 65_536) {
  if ([...(text ?? '')].length <= most) return
  throw invalid(resource, { field, message: `${field} is too long (maximum is ${most} characters)` })
}
