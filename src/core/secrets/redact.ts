export const REDACTED = '[redacted]'

// Every pattern starts at a word boundary or a fixed prefix and has no nested repetition, so matching is linear.
const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z\d][\w.-]{28,}[\w-]/,
  /github_pat_\w{30,}/,
  /sk-ant-[\w-]{16,}/,
  /sk-(?:(?:proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z\d]{32,})/,
  /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35,}/,
  /ya29\.[\w-]{20,}/,
  /(?:xox[abeoprs]|xapp)-[\w-]{10,}/,
  /glpat-[\w-]{20,}/,
  /(?:npm|hf)_[A-Za-z\d]{30,}/,
  /shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}/,
  /lin_api_\w{32,}/,
  /ops_ey[A-Za-z\d+/=]{100,}/,
  /pypi-AgE[\w-]{30,}/,
  /SG\.[\w-]{20,}\.[\w-]{20,}/,
  /hooks\.slack\.com\/services\/[\w/]{20,}/,
]
/** A token usually follows no letter or digit. In JSON and URLs it may, as after the escapes `\n` and `%20`. */
const AFTER_ESCAPE = /(?<=\\[nrt]|%[\dA-Fa-f]{2})/.source
const TOKEN = new RegExp(
  `(?:(?<![A-Za-z\\d])|${AFTER_ESCAPE})(?:${TOKEN_SHAPES.map(({ source }) => source).join('|')})`,
  'g',
)
/**
 * Plain words joined up, such as `sk-admin-panel-settings`. Repos and constants look like this, and tokens never do.
 */
const WORDS = /^(?:[a-z]{1,16}(?:[-_.][a-z]{1,16}){1,20}|[A-Z]{1,16}(?:_[A-Z]{1,16}){1,20})$/
/** A value that only points to a secret: `$TOKEN`, `config.token` or `/run/secrets/token`. */
const REFERENCE = /^[$=]|^[a-z_]+\d?(?:[?!]?\.#?[a-z_$]+\d?){1,20}$|^[.~]{0,2}(?:\/[a-z_.-]+){2,20}$/i
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:[^-]|-(?!----)){40,12000}-----END [A-Z ]{1,50}-----|(?:(?:\s|\\n){1,12}[A-Za-z\d+/=]{20,}){1,200})/g
const JWT = new RegExp(`(?:(?<![\\w-])|${AFTER_ESCAPE})${/eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/.source}`, 'g')
const WALLET_KEY = /\b(?:0x[\da-fA-F]{64}|[5KL][1-9A-HJ-NP-Za-km-z]{50,51}|xprv[1-9A-HJ-NP-Za-km-z]{100,112})\b/g
const AUTH_HEADER =
  /\b(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:basic|bearer|token|digest|apikey) {1,3}|bearer (?=[\w.~+/-]{0,40}\d))[\w.~+/=-]{8,}/gi
const COOKIE_HEADER = /\b(cookie\\?["']?: {0,3}\\?["']?)[\w.-]{1,80}=[^\n"'`\\]+/gi
const AWS_SECRET = /(secret_?access_?key\\?["']?\s{0,9}(?:=>|[:=])\s{0,9}\\?["']?)([A-Za-z\d/+=]{40})(?![\w/+=])/gi
const URL_PASSWORD = /(:\/\/([^\s:/@]{0,100}):)([^\s/@]{1,600})(?=@)/g
/** What stands for a password in an example URL or in code, such as `${PASS}`, `<password>`, `xxxx` or `postgres`. */
const MADE_UP_PASSWORD =
  /^[${<[(]|["'`\\…]|\.{3}|1234$|\$[{(A-Z]|\{\w*\}|^\d+[?#,]|^%\w+%$|^(.)\1*$|^(?:%\w\w|[^%]){1,7}$|^(?:my|your|the|super|db|replace_with)?[-_]?(?:pass(?:word|wd)?|secret|test(?:ing)?|example|dummy|change-?me|admin|root|postgres|mysql|guest|user(?:name)?|token|x-oauth-basic)(?:[-_]?pass(?:word)?)?(?:1|123)?$/i
const LABELLED_VALUE =
  /(pass(?:word|wd|phrase)|secret|token|authorization|credentials?|(?:api|access|secret|private|auth)[_ -]?key|session[_-]?id|signature|[?&](?:key|sig))(\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["'`]?)([^\s"'`\\&,;<>()[\]{}]{6,})(?=(\(?))/gi
// Matches only alphabets with upper and lower case. Most others, such as Chinese, put no space around an address, so
// the whole sentence would be taken for a part of it.
const EMAIL =
  /(?<![\p{LC}\p{N}._%+-])[\p{LC}\p{N}._%+-]{1,64}@(?:[\p{LC}\p{N}-]{1,63}\.){1,8}\p{LC}{2,24}(?![\p{LC}\p{N}])/gu
const NOT_AN_ADDRESS = /^git@|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|css|json|patch|service)$|@\d+\.\d+\./i

/** Replaces anything shaped like a credential, and turns e-mail addresses into dummies of the same shape. */
export function redactShapes(text: string): string {
  const redacted = replaceShapes(text)
  // Replacing one match can make the text around it match another pattern, so there is a second pass.
  return redacted === text ? text : replaceShapes(redacted)
}

function replaceShapes(text: string): string {
  return withoutCredentials(text)
    .replace(AWS_SECRET, `$1${REDACTED}`)
    .replace(JWT, REDACTED)
    .replace(WALLET_KEY, REDACTED)
    .replace(AUTH_HEADER, `$1${REDACTED}`)
    .replace(COOKIE_HEADER, `$1${REDACTED}`)
    .replace(URL_PASSWORD, `$1${REDACTED}`)
    .replace(LABELLED_VALUE, (whole: string, label: string, separator: string, value: string, call: string) =>
      !(call && /^[\w$.?#]+$/.test(value)) && isLiteralSecret(label, separator, value)
        ? label + separator + REDACTED
        : whole,
    )
    .replace(EMAIL, (address) => (NOT_AN_ADDRESS.test(address) ? address : dummyAddress(address)))
}

/** Only the shapes that cannot be anything but a credential, for text that must not be changed on a guess. */
export function withoutCredentials(text: string): string {
  return text.replace(PRIVATE_KEY, REDACTED).replace(TOKEN, (token) => (WORDS.test(token) ? token : REDACTED))
}

export function holdsCredential(text: string): boolean {
  return withoutCredentials(text) !== text
}

/** The sure secrets in a text, which no patch may add. `redactShapes` removes these, and doubtful ones too. */
export function credentialsIn(text: string): string[] {
  return [
    ...(text.match(PRIVATE_KEY) ?? []),
    ...(text.match(TOKEN) ?? []).filter((token) => !WORDS.test(token) && !token.endsWith('EXAMPLE')),
    ...Array.from(text.matchAll(AWS_SECRET), ([, , key = '']) => key).filter((key) => !key.endsWith('EXAMPLEKEY')),
    ...Array.from(text.matchAll(URL_PASSWORD)).flatMap(([, , user, password = '']) =>
      password === user || MADE_UP_PASSWORD.test(password) ? [] : password,
    ),
  ]
}

/** Tells `token=9f8a7b6c5d` from code such as `token = parser.next` and `secret: Uint8Array`. */
function isLiteralSecret(label: string, separator: string, value: string): boolean {
  if (REFERENCE.test(value)) return false
  const quoted = /["'`]$/.test(separator)
  const literal = quoted || separator === '='
  if (/^pass/i.test(label)) return quoted || /[\d!@#%^*]/.test(value) || (literal && !/pass/i.test(value))
  // The name of a header or a variable, as in `TOKEN_HEADER = "x-session-token"`.
  if (value.length < 8 || (WORDS.test(value) && /token|secret|key/i.test(value))) return false
  return literal ? /\d/.test(value) || value.length >= 20 : /\d{3}|\d\D{1,40}\d/.test(value) || value.length >= 32
}

/** `Jo.B+1@mail.com` becomes `Xx.X+0@xxxx.xxx`. A bug about addresses usually depends on the punctuation or case. */
function dummyAddress(address: string): string {
  return address
    .replace(/\p{Lu}/gu, 'X')
    .replace(/(?!X)\p{L}/gu, (letter) => (letter < '\x80' ? 'x' : 'é'))
    .replace(/\p{N}/gu, '0')
}
