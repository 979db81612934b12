export type ActorNode = { __typename: string; login: string } | null

export const ACTOR = '{ __typename login }'
export const AUTHOR = `author ${ACTOR}`

/** GraphQL leaves `[bot]` off an App's login, which would let a user of the same name pass for it. */
export function loginOf(actor: ActorNode): string {
  if (!actor) return 'ghost'
  return actor.__typename === 'Bot' && !isApp(actor.login) ? `${actor.login}[bot]` : actor.login
}

export const WORKFLOW_BOT = 'github-actions[bot]'

export function isApp(login: string): boolean {
  return login.endsWith('[bot]')
}

/** Who did something, and when, in epoch milliseconds. */
export interface Action {
  by: string
  at: number
}

export function actionOf(actor: ActorNode, time: string): Action {
  return { by: loginOf(actor), at: Date.parse(time) }
}
