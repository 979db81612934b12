import { lowerCaseTitle, splitTitle, withInitial } from '../../record/commit-message.js'

// A commit always has a conventional title. A pull request's title takes the form of the repo's recent subjects.

/** Fewer than this show no habit. */
const ENOUGH_SUBJECTS = 3
const EXAMPLES_SHOWN = 5
/** Such as `net/http: `, `[Router] `, `BUG: ` or an emoji. */
const OWN_PREFIX = /^(?:[\w./, -]{1,30}: |\[[^\]]{1,30}\] |:\w+: |\p{Extended_Pictographic})/u

/** Rewrites a title such as `fix: …` in the style of the repo's recent subjects, if there are enough to show one. */
export function titleLike(subjects: string[], title: string): string {
  return subjects.length < ENOUGH_SUBJECTS ? title : inFormOf(subjects, title)
}

/** A new title for a pull request, with the prefix and the letter case of its old one. */
export function retitled(old: string, title: string): string {
  return inFormOf([old], (splitTitle(old).prefix || 'fix: ') + splitTitle(title).subject)
}

/** Subjects to show the model, where they have a scope or a prefix that code cannot choose. */
export function titlesToImitate(subjects: string[]): string[] {
  const prefixed = subjects.filter((title) => {
    const { prefix, scope } = splitTitle(title)
    return prefix ? scope : OWN_PREFIX.test(title)
  })
  return subjects.length >= ENOUGH_SUBJECTS && 2 * prefixed.length > subjects.length
    ? prefixed.slice(0, EXAMPLES_SHOWN)
    : []
}

function inFormOf(examples: string[], title: string): string {
  const { prefix, subject } = splitTitle(title)
  const parts = examples.map(splitTitle)
  const conventional = parts.filter((part) => part.prefix)
  const isConventional = 2 * conventional.length >= parts.length
  const alike = isConventional ? conventional : parts.filter((part) => !part.prefix)
  const startingWith = (letter: RegExp): number => alike.filter((part) => letter.test(part.subject)).length
  const letterCase = startingWith(/^\p{Lu}/u) > startingWith(/^\p{Ll}/u) ? 'upper' : 'lower'
  if (isConventional) return letterCase === 'lower' ? lowerCaseTitle(title) : prefix + withInitial(subject, 'upper')
  return OWN_PREFIX.test(subject) ? subject : withInitial(subject, letterCase)
}
