import { randomUUID } from 'node:crypto'
import { hasBearer } from '../loopback.js'
import { startFront } from './front.js'

/** The runner's OIDC service. Its tokens have no telling shape, so that a test sees them if they leak. */
export async function startIdentity() {
  const requestToken = randomUUID()
  const issued: string[] = []
  const unspent = new Map<string, string | null>()
  function issue(audience: string | null) {
    const token = `identity-${randomUUID()}`
    issued.push(token)
    unspent.set(token, audience)
    return token
  }
  const server = await startFront((request) =>
    hasBearer(request, requestToken)
      ? { status: 200, body: { value: issue(request.query.get('audience')) } }
      : { status: 401, body: { message: 'Bad request token' } },
  )
  return Object.assign(server, {
    requestToken,
    issued,
    issue,
    /** True once for each token, and only for its own audience. */
    spend: (token: string, audience: string) => unspent.get(token) === audience && unspent.delete(token),
  })
}

export type Identity = Awaited<ReturnType<typeof startIdentity>>
