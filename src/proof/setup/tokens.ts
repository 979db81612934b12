// Tokens that no setting names as a login, such as the one in `https://registry.example/TOKEN/acme/`.

import type { Checkout } from '../../workspace/checkout.js'
import { capturesIn } from './logins.js'

/** Gemfury and Cloudsmith take a token here. Its owner may have chosen it, so it need not look random. */
const KNOWN_PLACE = /(?:\.fury\.io|dl\.cloudsmith\.io)\/([\w.-]+)\/(?!simple\b)\w/g
/** What follows the host of an address, a variable's whole value, or an XML element's. */
const POSSIBLE_PLACE = /https?:\/\/[^/?\s"'<,|]+([^\s"'<,|]*)|^([\w.-]+)$|>([\w.-]+)</g
const LONG_PIECE = /[\w.~%+-]{12,}/g
const HEX = /(?!\d{12})[\da-f]{12}/i
/** Something short such as `x86`, or words such as `XMLSchema` with a number at either end. */
const PART_OF_NAME = /^(?:.{0,5}|\d*(?:[a-z]*|[A-Z]+|[A-Z]{0,5}[a-z]{3,}(?:[A-Z]{1,5}[a-z]{3,})*[A-Z]{0,4})\d*)$/

export function tokensIn(text: string): string[] {
  const pieces = capturesIn(text, POSSIBLE_PLACE).flatMap((place) => place.match(LONG_PIECE) ?? [])
  return [...capturesIn(text, KNOWN_PLACE), ...pieces.filter(looksRandom)]
}

function looksRandom(piece: string): boolean {
  return HEX.test(piece) || !piece.split(/[\W_]/).every((part) => PART_OF_NAME.test(part))
}

/** What a repo has committed, such as the id of a feed, cannot be hidden from its code, which may well need it. */
export async function uncommitted(checkout: Checkout, sha: string, tokens: string[]): Promise<string[]> {
  if (tokens.length === 0) return []
  const found = await checkout.git(['grep', '-IFoh', '-f', '-', sha], { input: tokens.join('\n'), allow: [1] })
  return tokens.filter((token) => !found.includes(token))
}
