import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer, request as httpRequest, type IncomingMessage } from 'node:http'
import { type AddressInfo, connect, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { TLSSocket } from 'node:tls'

const CHALLENGE = 'Basic realm="proxy"'
/** Node 26 drops a tunnel of `@actions/http-client` if the TLS answer comes at once, as it does over loopback. */
const ROUND_TRIP_MS = 30

function issueCertificate(folder: string) {
  const [keyFile, caFile] = ['key.pem', 'ca.pem'].map((name) => join(folder, name))
  const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=stand-in
    -addext subjectAltName=DNS:*.acme.test`.split(/\s+/)
  execFileSync('openssl', [...options, '-keyout', keyFile, '-out', caFile], { stdio: 'ignore' })
  return { caFile, key: readFileSync(keyFile), cert: readFileSync(caFile) }
}

/** A company's HTTP proxy, with a login. It alone knows the names under `acme.test`, and it connects to no others. */
export async function startProxy() {
  const folder = mkdtempSync(join(tmpdir(), 'proxy-'))
  const { caFile, key, cert } = issueCertificate(folder)
  const password = 'pr0xy p@ss/word'
  const basic = Buffer.from(`builder:${password}`).toString('base64')
  const ports = new Map<string, number>()
  const reached = new Set<string>()
  const sockets = new Set<Socket>()

  function admit({ headers }: IncomingMessage, host: string) {
    if (headers['proxy-authorization'] !== `Basic ${basic}`) return 407
    reached.add(host)
    return ports.has(host) ? 200 : 403
  }

  const server = createServer((request, response) => {
    const { hostname, pathname, search } = new URL(request.url)
    const status = admit(request, hostname)
    if (status !== 200) return void response.writeHead(status, { 'proxy-authenticate': CHALLENGE }).end()
    const { 'proxy-authorization': _, ...headers } = request.headers
    const options = { host: '127.0.0.1', port: ports.get(hostname), path: pathname + search, method: request.method }
    const onward = httpRequest({ ...options, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers))
    })
    pipeline(request, onward, () => {})
  })
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})))
  server.on('connect', (request, socket: Socket) => {
    const [host, port] = request.url.split(':')
    const status = admit(request, host)
    if (status !== 200) {
      return void socket.end(`HTTP/1.1 ${status} No\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`)
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const relay = () => {
      const client = port === '443' ? new TLSSocket(socket, { isServer: true, key, cert }) : socket
      pipeline(client, connect(ports.get(host), '127.0.0.1'), client, () => {})
    }
    socket.once('readable', () => setTimeout(relay, ROUND_TRIP_MS))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const address = `builder:${encodeURIComponent(password)}@127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    url: `http://${address}`,
    secrets: [password, encodeURIComponent(password), basic],
    trust: { NODE_EXTRA_CA_CERTS: caFile, GIT_SSL_CAINFO: caFile },
    /** The first label of every name that a signed-in client asked for. */
    reached: () => [...reached].map((host) => host.replace('.acme.test', '')).sort(),
    /** Gives a loopback stand-in an https address that only this proxy can reach. */
    publish(name: string, loopbackUrl: string) {
      ports.set(`${name}.acme.test`, Number(new URL(loopbackUrl).port))
      return `https://${name}.acme.test`
    },
    close() {
      server.close()
      for (const socket of sockets) socket.destroy()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
