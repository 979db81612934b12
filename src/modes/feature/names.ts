import type { Strategy } from './target.js'

// Our pull requests, comments and branches are found by these, so they must never change.

export const MODE = 'feature'

export const LABEL = 'agent-feature'

export const BRANCH_FOLDERS: Record<Strategy, string> = { watched: 'feat/', external: 'ai/', dormant: 'chore/' }
