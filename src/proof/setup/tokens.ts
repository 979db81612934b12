// Tokens that no setting names as a login, such as the one in `https://registry.example/TOKEN/acme/`.

import type { Checkout } from '../../workspace/checkout.js'
import type { Host } from '../../workspace/host.js'
import { anyOf, capturesIn } from './logins.js'

/** A token here may have been chosen by its owner, so it need not look random. */
const KNOWN_PLACE = new RegExp(
  anyOf(
    /(?:\.fury\.io|dl\.cloudsmith\.io)\/([\w.-]+)\/(?!simple\b|v3\b)\w/,
    /[?&;][\w-]*(?:token|key|secret|password)=([\w.~%+-]+)/,
  ),
  'gi',
)
/** What follows the host of an address, or a Maven property that stands for it. */
const AFTER_HOST = /(?:https?:\/\/[^/?\s"'<,|]+|\}(?=\/))([^\s"'<,|]*)/g
/** A variable's whole value, or an XML element's. A build file may put it in an address. */
const WHOLE_VALUE = /^([\w.-]+)$|>([\w.-]+)</g
const HOST_NAME = /^[a-z\d-]+(?:\.[a-z\d-]+)+$/
const LONG_PIECE = /[\w.~%+-]{12,}/g
const HEX = /(?!\d{12})[\da-f]{12}/i
const WORD = /[A-Z][a-z]{3,}|[a-z]{4,}|[A-Z]{4,}(?![a-z])/g
const UNSPEAKABLE = /^[^aeiouy]+$|[^aeiouy]{5}/i
/** Enough for the `My` in `MyCompanyFeed`, or the `k8` in `k8sprod`. */
const MAX_CHARS_OUTSIDE_WORDS = 3

export function unnamedTokens(settings: string[], env: Host['env']): string[] {
  const valuesOf = (names: RegExp): string[] =>
    Object.entries(env).flatMap(([name, value]) => (value && names.test(name) ? [value] : []))
  const declared = valuesOf(/TOKEN$/i).filter((token) => settings.some((text) => text.includes(token)))
  // The run's commit or its actor may look random, and is public.
  const runFacts = valuesOf(/^GITHUB_/)
  return [...declared, ...settings.flatMap(tokensIn).filter((token) => !runFacts.includes(token))]
}

function tokensIn(text: string): string[] {
  const values = capturesIn(text, WHOLE_VALUE).filter((value) => !HOST_NAME.test(value))
  const pieces = [...capturesIn(text, AFTER_HOST), ...values].flatMap((place) => place.match(LONG_PIECE) ?? [])
  return [...capturesIn(text, KNOWN_PLACE), ...pieces.filter(looksRandom)]
}

function looksRandom(piece: string): boolean {
  const outsideWords = piece
    .split(/%..|[\W_]/)
    // Names often have a short part such as `x86`, or a number at the end of one.
    .filter((part) => part.length > 5)
    .map((part) => part.replace(/^\d+|\d+$/g, '').replace(WORD, (word) => (UNSPEAKABLE.test(word) ? word : '')))
  return HEX.test(piece) || outsideWords.join('').length > MAX_CHARS_OUTSIDE_WORDS
}

/** What a repo has committed, such as the id of a feed, cannot be hidden from its code, which may well need it. */
export async function uncommitted(checkout: Checkout, sha: string, tokens: string[]): Promise<string[]> {
  if (tokens.length === 0) return []
  const found = await checkout.git(['grep', '-IFoh', '-f', '-', sha], { input: tokens.join('\n'), allow: [1] })
  return tokens.filter((token) => !found.includes(token))
}
