// How a login is written in a package manager's settings.

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i')

/** Bundler names a login after its host. Its other settings with `__` begin with one of these words. */
export const BUNDLER_LOGIN = /BUNDLE_(?!(?:MIRROR|BUILD|LOCAL)__|GEM__(?:TEST|LINTER|CI|GITHUB|PUSH))/
const IS_REFERENCE = /^[$%](?:\{|\w+%$)/
/** A match captures the secret alone. The patterns are narrow, as it is overwritten in every installed file. */
const WRITTEN_SECRET = new RegExp(
  anyOf(
    /(?:_authToken|_auth|_password) *= *["']?([^\s"']+)/,
    /<(?:[\w.-]*(?:password|token)|passphrase)>(?:<!\[CDATA\[(.+?)\]\]|([^<]+))/,
    /Password" value="([^"]+)|"(?:password|token)" *: *"([^"]+)/,
    /(?:Token|Authorization|Key)<\/name>\s*<value>([^<]+)|BEGIN [A-Z ]*PRIVATE KEY-----([^"]+)/,
    // In an address, it is the user if the password is only a filler, and else the password.
    /:\/\/([^/\s:@]+)(?::x?|:x-oauth-basic)?@(?![^/\s"<]*@)|:\/\/[^/\s:]*:([^/\s"<]+)@/,
    new RegExp(`${BUNDLER_LOGIN.source}\\S+: ["']?(?:([^\\s:"']+):x-oauth-basic|(?:[^\\s:"']*:)?([^\\s"']+))`),
  ),
  'gi',
)
// These only take text out of the settings, so they can afford to match more than secrets.
const LOGIN_IN_ADDRESS = /(?<=:\/\/)[^/\s"<]*@/g
const BUNDLER_LINE = new RegExp(`^${BUNDLER_LOGIN.source}.*\\n?`, 'gm')
const SECRET_ELEMENT = /<([\w.-]*(?:pass|token|secret|key|login|auth|credential|servers)[\w.-]*)>.*?<\/\1>/gis

export function secretsIn(text: string): string[] {
  return capturesIn(text, WRITTEN_SECRET)
}

/** However short they are, as here they are known by their place. */
export function withoutSecrets(text: string): string {
  return text
    .replace(LOGIN_IN_ADDRESS, '')
    .replace(BUNDLER_LINE, '')
    .replace(SECRET_ELEMENT, '<$1></$1>')
    .replace(WRITTEN_SECRET, (whole) => {
      const [secret = ''] = secretsIn(whole)
      if (IS_REFERENCE.test(secret)) return whole
      const at = whole.lastIndexOf(secret)
      return `${whole.slice(0, at)}none${whole.slice(at + secret.length)}`
    })
}

export function capturesIn(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match.slice(1).filter(Boolean))
}
