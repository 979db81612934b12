import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import http, { type ClientRequest, type IncomingMessage } from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { type Duplex, pipeline } from 'node:stream'
import { urlToHttpOptions } from 'node:url'
import { PROXY_ADDRESS_VARIABLES, type ProxyLogin, proxyLogin } from '../../core/secrets/proxy.js'
import { type Host, PROXY_VARIABLES, pick, type Variables } from '../host.js'

const CHALLENGE = { 'proxy-authenticate': 'Basic realm="sandbox"' }

/**
 * The proxy variables for sandboxed code. That code must not see a proxy's password, so it is pointed at a local relay,
 * which adds the login.
 */
export async function sandboxProxies(env: Host['env']): Promise<Variables> {
  const variables = pick(env, PROXY_VARIABLES)
  for (const [name, address] of Object.entries(pick(env, PROXY_ADDRESS_VARIABLES))) {
    const login = proxyLogin(address)
    if (login) variables[name] = await startRelay(login)
    else if (address.includes('@')) delete variables[name]
  }
  return variables
}

/** Listens on loopback until the run ends. Its own throw-away login keeps out the machine's other users. */
async function startRelay({ url, basic }: ProxyLogin): Promise<string> {
  const login = `sandbox:${randomUUID()}`
  const admitted = ({ headers }: IncomingMessage): boolean =>
    headers['proxy-authorization'] === `Basic ${Buffer.from(login).toString('base64')}`
  const forward = ({ method, url: path, headers }: IncomingMessage): ClientRequest => {
    const { hostname, port } = urlToHttpOptions(url)
    const signed = { ...headers, 'proxy-authorization': `Basic ${basic}` }
    const options = { hostname, port, method, path, headers: signed, agent: false }
    // Unless told, TLS would expect the name in the Host header, which is the destination's.
    return url.protocol === 'https:' ? https.request({ ...options, servername: url.hostname }) : http.request(options)
  }

  const server = http.createServer((request, response) => {
    if (!admitted(request)) return void response.writeHead(407, CHALLENGE).end()
    const upstream = forward(request).on('error', () => response.destroy())
    upstream.on('response', (reply) => {
      // A proxy's error page may quote the request that it was sent, login included.
      const status = reply.statusCode ?? 502
      if (status >= 400 || request.method === 'TRACE') reply.resume().on('end', () => response.writeHead(status).end())
      else pipeline(reply, response.writeHead(status, reply.headers), () => {})
    })
    pipeline(request, upstream, () => {})
  })
  server.on('connect', (request, client: Duplex, head) => {
    const refuse = (status: number): void => {
      const challenge = `Proxy-Authenticate: ${CHALLENGE['proxy-authenticate']}`
      client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n${challenge}\r\nConnection: close\r\n\r\n`)
    }
    client.on('error', () => {})
    if (!admitted(request)) return refuse(407)
    const upstream = forward(request).on('error', () => refuse(502))
    upstream.end().on('connect', ({ statusCode = 502 }, tunnel, early) => {
      if (statusCode !== 200) {
        tunnel.destroy()
        return refuse(statusCode)
      }
      client.write(Buffer.concat([Buffer.from('HTTP/1.1 200 Connection established\r\n\r\n'), early]))
      tunnel.write(head)
      pipeline(client, tunnel, client, () => {})
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://${login}@127.0.0.1:${(server.address() as AddressInfo).port}`
}
