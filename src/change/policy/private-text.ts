import { PASSAGE_LENGTH, type Passages } from '../../core/text/passages.js'
import type { Checkout } from '../../workspace/checkout.js'

/** This much of each end of a passage is not looked for in the repo: it may be quote marks or code around the text. */
const PASSAGE_MARGIN = 8
const MAX_NAMES_TO_SHOW = 10

/** Why a text may not be published, if it repeats a private report. What the repo holds already is no secret. */
export async function privateTextIn(
  text: string,
  confidential: Passages,
  checkout: Checkout,
): Promise<string | undefined> {
  const advice = 'Use your own words and invented data.'
  const step = PASSAGE_LENGTH - 2 * PASSAGE_MARGIN
  for (const passage of confidential.passagesIn(text)) {
    for (let at = PASSAGE_MARGIN; at + step <= passage.length - PASSAGE_MARGIN; at += step) {
      if (!(await isInRepo(checkout, passage.slice(at, at + step))))
        return `repeats a passage of a private report. ${advice}`
    }
  }
  const names = await privateNamesIn(text, confidential, checkout)
  // The model needs the names to put it right. They are taken out of this reason before anyone else sees it.
  return names.length > 0
    ? `repeats a name or number from a private report (${names.join(', ')}). ${advice}`
    : undefined
}

/**
 * The first few names and numbers in a text that only a private report holds. One that the repo holds too is public,
 * and is taken off `confidential`.
 */
export async function privateNamesIn(text: string, confidential: Passages, checkout: Checkout): Promise<string[]> {
  const names: string[] = []
  for (const name of confidential.namesIn(text)) {
    // Any few digits occur inside some hash, so a number must stand alone.
    const isPublic = /\d/.test(name) ? await isInRepo(checkout, name, '-w') : await isNameInRepo(checkout, name)
    if (isPublic) confidential.allow(name)
    else if (names.push(name) === MAX_NAMES_TO_SHOW) break
  }
  return names
}

async function isNameInRepo(checkout: Checkout, name: string): Promise<boolean> {
  const inPath = (await checkout.files()).some((path) => path.toLowerCase().includes(name.toLowerCase()))
  return inPath || isInRepo(checkout, name)
}

async function isInRepo(checkout: Checkout, text: string, ...options: string[]): Promise<boolean> {
  const args = ['grep', '-l', '-i', '-F', ...options, '-e', text.replaceAll('\0', ''), checkout.sha]
  return Boolean(await checkout.git(args, { allow: [1], cutAtBytes: 1000 }))
}
