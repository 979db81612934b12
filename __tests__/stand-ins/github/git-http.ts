import { spawn } from 'node:child_process'
import { buffer } from 'node:stream/consumers'
import { unimplemented } from './errors.js'
import { GIT_ENV } from './state/git-store.js'
import type { World } from './state/world.js'

export const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/

const refuse = (status: number, body: string) => ({
  status,
  body: `${body}\n`,
  headers: { 'content-type': 'text/plain', ...(status === 401 && { 'www-authenticate': 'Basic realm="GitHub"' }) },
})

function refusalOf(world: World, repo, authorization: string | undefined, push: boolean) {
  if (!authorization) return repo && !repo.private && !push ? undefined : refuse(401, 'Repository not found.')
  const credentials = Buffer.from(/^basic (.*)/i.exec(authorization)?.[1] ?? '', 'base64').toString()
  const token = world.tokens.get(credentials.split(':')[1])
  if (!token || token.expired) return refuse(401, 'Invalid username or token.')
  if (!token.sees(repo) || (repo.private && !token.can(repo, 'contents:read')))
    return refuse(404, 'Repository not found.')
  if (!push) return undefined
  if (repo.archived) return refuse(403, 'This repository was archived so it is read-only.')
  if (!token.can(repo, 'contents:write') || !token.hasRole(repo, 'write')) {
    return refuse(403, `Permission to ${repo.fullName}.git denied to ${token.login}.`)
  }
}

/** Smart HTTP, answered by `git http-backend`. Of a push there is only the handshake, which tells who may push. */
export async function answerGit(world: World, { method, path, query, headers, raw }) {
  const [, name, action] = GIT_PATH.exec(path)
  if (action === '/git-receive-pack') throw unimplemented('a push')
  const repo = world.repo(name)
  const push = query.get('service') === 'git-receive-pack'
  const refusal = refusalOf(world, repo, headers.authorization, push)
  if (refusal) return refusal
  if (repo.stillForking()) return refuse(404, 'Repository not found.')
  if (action === '/info/refs' && !query.has('service')) return refuse(403, 'Please upgrade your git client.')

  const config = ['uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true', 'http.receivepack=true']
  const env = {
    ...GIT_ENV,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROJECT_ROOT: repo.gitDir,
    PATH_INFO: action,
    REQUEST_METHOD: method,
    QUERY_STRING: query.toString(),
    CONTENT_TYPE: headers['content-type'],
    CONTENT_LENGTH: String(raw.length),
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    GIT_PROTOCOL: headers['git-protocol'],
  }
  const args = [...config.flatMap((setting) => ['-c', setting]), 'http-backend']
  const backend = spawn('git', args, { env, stdio: ['pipe', 'pipe', 'ignore'] })
  // The backend may answer without reading its input.
  backend.stdin.on('error', () => {}).end(raw)
  const output = await buffer(backend.stdout)

  const end = output.indexOf('\r\n\r\n')
  const lines = output.subarray(0, end).toString().split('\r\n')
  const pairs = lines.map((line) => line.split(': ')).map(([name, value]) => [name.toLowerCase(), value])
  const { status = '200', ...sent } = Object.fromEntries(pairs)
  return { status: Number.parseInt(status, 10), headers: sent, body: output.subarray(end + 4) }
}
