/** Our comment and commits are found by this, so it must never change. */
export const MODE = 'pr-feedback'
