export type Time = Date | string | number

/** GitHub's times have whole seconds. */
export const iso = (time: Time = Date.now()) => `${new Date(time).toISOString().slice(0, 19)}Z`

export const same = (a?: string | null, b?: string | null) => a?.toLowerCase() === b?.toLowerCase()

export const isBot = (login?: string | null) => login?.endsWith('[bot]') ?? false

/** Keeps links between objects out of test output. */
export function hide(target: object, links: object) {
  for (const [name, value] of Object.entries(links)) {
    Object.defineProperty(target, name, { value, enumerable: false, writable: true })
  }
}

/** Options as fields: times in GitHub's form, and nothing overwritten by an option left undefined. */
export const asFields = (options: object) =>
  Object.fromEntries(
    Object.entries(options)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, name.endsWith('At') && value !== null ? iso(value) : value]),
  )
