import { spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { GIT_ENV } from './state/git-store.js'
import { iso } from './state/values.js'
import type { World } from './state/world.js'

export const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/

const REFUSE_WORKFLOWS = `#!/bin/sh
while read -r old new ref; do
  if [ -n "$(git log --format=%H "$new" --not --all -- .github/workflows 2>/dev/null)" ]; then
    echo 'refusing to create or update a workflow without \`workflows\` permission' >&2
    exit 1
  fi
done
`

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

function hooksFolder(world: World) {
  const folder = join(world.folder, '.hooks')
  if (mkdirSync(folder, { recursive: true }))
    writeFileSync(join(folder, 'pre-receive'), REFUSE_WORKFLOWS, { mode: 0o755 })
  return folder
}

/** Smart HTTP, answered by `git http-backend`. */
export async function answerGit(world: World, { method, path, query, headers, raw }) {
  const [, name, action] = GIT_PATH.exec(path)
  const repo = world.repo(name)
  const push = action === '/git-receive-pack' || query.get('service') === 'git-receive-pack'
  const refusal = refusalOf(world, repo, headers.authorization, push)
  if (refusal) return refusal
  if (repo.stillForking()) return refuse(404, 'Repository not found.')
  if (action === '/info/refs' && !query.has('service')) return refuse(403, 'Please upgrade your git client.')

  const config = ['uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true', 'http.receivepack=true']
  if (push) config.push('receive.hideRefs=refs/pull', 'receive.autogc=false', `core.hooksPath=${hooksFolder(world)}`)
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
  if (action === '/git-receive-pack') Object.assign(repo, { pushedAt: iso() }).refsChanged()

  const end = output.indexOf('\r\n\r\n')
  const lines = output.subarray(0, end).toString().split('\r\n')
  const pairs = lines.map((line) => line.split(': ')).map(([name, value]) => [name.toLowerCase(), value])
  const { status = '200', ...sent } = Object.fromEntries(pairs)
  return { status: Number.parseInt(status, 10), headers: sent, body: output.subarray(end + 4) }
}
