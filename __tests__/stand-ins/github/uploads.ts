import { randomUUID } from 'node:crypto'
import { notFound } from './errors.js'
import type { World } from './state/world.js'

export const UPLOADS = /^\/(?:user-attachments\/assets|storage\/user\/1\/files)\/([\w-]+)$/

const signedUrl = (world: World, id: string) =>
  `${world.serverUrl}/storage/user/1/files/${id}?jwt=${world.uploads.get(id).signature}&v=1`

/** Returns the address that GitHub's editor would put in the text. */
export function upload(repo, bytes: Buffer) {
  const id = randomUUID()
  repo.world.uploads.set(id, { repo, bytes, signature: randomUUID() })
  return `${repo.world.serverUrl}/user-attachments/assets/${id}`
}

/** Of all that GitHub renders, only the signed addresses of uploads. */
export function bodyHTML({ repo: { world }, body }) {
  const ids = [...world.uploads.keys()].filter((id) => body.includes(id))
  return ids.map((id) => `<p><img src="${signedUrl(world, id).replace('&', '&amp;')}" alt="Image"></p>`).join('\n')
}

/** A public repo's upload redirects to its signed address. A private one opens only by that address. */
export function answerUpload(world: World, { path, query }) {
  const [, id] = UPLOADS.exec(path)
  const file = world.uploads.get(id)
  if (file && query.get('jwt') === file.signature) {
    return { status: 200, headers: { 'content-type': 'application/octet-stream' }, body: file.bytes }
  }
  if (!file || file.repo.private || path.startsWith('/storage')) throw notFound()
  return { status: 302, headers: { location: signedUrl(world, id) } }
}
