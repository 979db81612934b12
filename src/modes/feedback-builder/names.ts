// Our pull requests and branches are found by these, so they must never change.

export const MODE = 'feedback-builder'
export const LABEL = 'agent-feedback'
export const BRANCH_FOLDER = 'feedback/'
