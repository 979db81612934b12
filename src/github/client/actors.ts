export type ActorNode = { __typename: string; login: string } | null

export const ACTOR = '{ __typename login }'
export const AUTHOR = `author ${ACTOR}`

/** GraphQL leaves `[bot]` off an App's login, which would let a user of the same name pass for it. */
export function loginOf(actor: ActorNode): string {
  if (!actor) return 'ghost'
  return actor.__typename === 'Bot' && !isApp(actor.login) ? `${actor.login}[bot]` : actor.login
}

/** REST and event payloads call several Apps plain `Copilot`. The address of an App's page has its own name. */
export function restLoginOf({ login, html_url: page }: { login: string; html_url?: string | null }): string {
  const app = /\/apps\/([\w-]+)$/.exec(page ?? '')?.[1]
  return app ? `${app}[bot]` : login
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
