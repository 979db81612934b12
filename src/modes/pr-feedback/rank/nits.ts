/** How a person opens a nit, as in "nit: rename this" or "Consider a class". */
const OPENING = /^\W{0,8}(?:nit(?:pick)?\W{0,3}[:(\],-]|(?:optional|suggestion)\W{0,3}[:(]|consider\b)/i
/** The label that a review bot puts above a whole comment: in italics, or as a picture. */
const LABEL = /_\W{0,4}(?:nitpick(?: \(\w+\))?|trivial)_|\/low-priority\.svg|\/badge\/P3-/i
/** A folded group of findings in a review's body, such as "Nitpick comments (3)". */
const GROUP = /<summary>.{0,60}comments \(\d+\)/i

/** Whether the reviewer called the claim that starts at line `at` of their comment a nit. */
export function isCalledNit(lines: string[], at: number): boolean {
  const group = lines.slice(0, at).findLast((line) => GROUP.test(line)) ?? ''
  return OPENING.test(lines[at - 1] ?? '') || LABEL.test(lines[0] ?? '') || /nitpick/i.test(group)
}
