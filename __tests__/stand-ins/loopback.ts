import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { pipeline, Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'

export interface Received {
  method: string
  url: string
  path: string
  query: URLSearchParams
  headers: IncomingHttpHeaders
  raw: Buffer
  bytes: number
  status?: number
}

/** A string, Buffer or stream body is sent as it is, anything else as JSON. */
export interface Answer {
  status: number
  headers?: Record<string, string>
  body?: unknown
}

/** `after` lets the request take effect first, so that only its answer is lost. */
export type Fault = (Answer & { after?: boolean }) | { drop: 'before' | 'after' }

/** An interceptor that returns anything but a fault lets the request through. */
export type Interceptor<Request> = (request: Request) => Fault | unknown

const isFault = (value): value is Fault => typeof value?.status === 'number' || typeof value?.drop === 'string'

export const hasBearer = (request: Received, token: string) => request.headers.authorization === `Bearer ${token}`

/** What every stand-in shares: a loopback port, a record of requests, and injected faults. */
export async function serve<Request extends Received = Received>(
  handle: (request: Request) => Answer | Promise<Answer>,
  describe = (received: Received) => received as Request,
) {
  const requests: Request[] = []
  const interceptors = new Set<Interceptor<Request>>()
  let open = 0

  async function answer(request: Request): Promise<Answer | undefined> {
    for (const interceptor of [...interceptors]) {
      const fault = await interceptor(request)
      if (!isFault(fault)) continue
      if ('drop' in fault ? fault.drop === 'after' : fault.after) await handle(request)
      return 'drop' in fault ? undefined : fault
    }
    return handle(request)
  }

  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined)
    if (!raw) return
    const { method = 'GET', url = '/', headers } = incoming
    const { pathname: path, searchParams: query } = new URL(url, standIn.url)
    const request = describe({ method, url, path, query, headers, raw, bytes: raw.length })
    requests.push(request)
    standIn.peakConcurrency = Math.max(standIn.peakConcurrency, ++open)
    const reply = await answer(request).finally(() => open--)
    if (!reply) return void response.destroy()
    request.status = reply.status
    const { body = '' } = reply
    response.statusCode = reply.status
    for (const [name, value] of Object.entries({ 'content-type': 'application/json', ...reply.headers })) {
      response.setHeader(name, value)
    }
    // A client may stop reading a stream part of the way through.
    if (body instanceof Readable) pipeline(body, response, () => {})
    else response.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const standIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    peakConcurrency: 0,
    /** Returns a function that removes the interceptor. */
    intercept(interceptor: Interceptor<Request>) {
      interceptors.add(interceptor)
      return () => void interceptors.delete(interceptor)
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await closed
    },
  }
  return standIn
}
