import { GIF } from 'image-size/types/gif'
import { JPG } from 'image-size/types/jpg'
import { PNG } from 'image-size/types/png'
import { View } from 'image-size/types/view'
import { WEBP } from 'image-size/types/webp'
import { Problem } from '../../core/errors.js'
import type { Image } from '../../core/image.js'
import { type ItemRef, repoParts } from '../../core/repo.js'
import { imageUrlsInHtml } from '../../core/text/image-urls.js'
import type { GitHub } from '../client/client.js'

const MAX_IMAGES = 5
/** The model's API takes 5 MB an image once it is encoded, and Bedrock 20 MB a request. */
const MAX_BYTES = 3_750_000
const MAX_TOTAL_BYTES = 10_000_000
const MAX_PIXELS = 8000
const MAX_REDIRECTS = 3
const TIMEOUT_MS = 20_000

const FORMATS = [
  ['image/png', PNG],
  ['image/jpeg', JPG],
  ['image/gif', GIF],
  ['image/webp', WEBP],
] as const

/** Where github.com keeps uploads. The last is the bucket that its own addresses redirect to. */
const STORAGE_HOSTS = [
  'user-images.githubusercontent.com',
  'private-user-images.githubusercontent.com',
  'github-production-user-asset-6210df.s3.amazonaws.com',
]
const UPLOAD_PATH = /^\/(?:user-attachments\/assets|[^/]+\/[^/]+\/assets\/\d+|(?:storage\/)?user\/\d+\/files)\/[\w.-]+$/
const UPLOAD_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i

export interface Uploads {
  images: Image[]
  /** Each with a phrase that says why. */
  unseen: { url: string; why: string }[]
}

/** Downloads the images that were uploaded to an issue or pull request. No request carries the token. */
export async function downloadImages(github: GitHub, item: ItemRef, urls: string[]): Promise<Uploads> {
  const isOurs = (url: string): boolean => isUpload(url, github.options.serverUrl)
  const signed = urls.some(isOurs) ? await signedUrls(github, item) : []
  const found: Uploads = { images: [], unseen: [] }
  let room = MAX_TOTAL_BYTES
  for (const url of urls) {
    try {
      if (!isOurs(url)) throw new Problem('it was not uploaded to GitHub')
      if (found.images.length === MAX_IMAGES) throw new Problem(`only ${MAX_IMAGES} images are sent`)
      const id = UPLOAD_ID.exec(url)?.[0]
      const bytes = await download(github, signed.find((other) => id && other.includes(id) && isOurs(other)) ?? url)
      if (bytes.length > room) throw new Problem('together the images are over 10 MB')
      found.images.push({ url, mediaType: mediaTypeOf(bytes), base64: bytes.toString('base64') })
      room -= bytes.length
    } catch (error) {
      github.options.signal.throwIfAborted()
      found.unseen.push({ url, why: error instanceof Problem ? error.message : 'it could not be read' })
    }
  }
  return found
}

/** Whether an address is that of an upload on this GitHub. Enterprise Server may keep them on its `media` subdomain. */
export function isUpload(address: string, serverUrl: string): boolean {
  if (!URL.canParse(address)) return false
  const [url, server] = [new URL(address), new URL(serverUrl)]
  if (url.protocol !== server.protocol || url.username || url.password) return false
  if (server.host === 'github.com' && STORAGE_HOSTS.includes(url.host)) return true
  return [server.host, `media.${server.host}`].includes(url.host) && UPLOAD_PATH.test(url.pathname)
}

/** An App token cannot open an upload in a private repo. The rendered HTML has a signed address that needs no token. */
async function signedUrls(github: GitHub, { repo, number }: ItemRef): Promise<string[]> {
  type Rendered = { bodyHTML: string }
  const fields = 'bodyHTML comments(last: 100) { nodes { bodyHTML } }'
  const { repository } = await github.graphql<{ repository: { item: Rendered & { comments: { nodes: Rendered[] } } } }>(
    `query Rendered($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        item: issueOrPullRequest(number: $number) { ... on Issue { ${fields} } ... on PullRequest { ${fields} } }
      }
    }`,
    { ...repoParts(repo), number },
  )
  return [repository.item, ...repository.item.comments.nodes].flatMap(({ bodyHTML }) => imageUrlsInHtml(bodyHTML))
}

async function download(github: GitHub, url: string, redirects = 0): Promise<Buffer> {
  const { fetch, serverUrl } = github.options
  const signal = AbortSignal.any([github.options.signal, AbortSignal.timeout(TIMEOUT_MS)])
  const response = await fetch(url, { redirect: 'manual', signal, headers: { 'user-agent': 'feedback-action' } })
  if (!response.ok) {
    await response.body?.cancel()
    const location = response.headers.get('location')
    if (!location || redirects === MAX_REDIRECTS) throw new Problem(`GitHub answered ${response.status}`)
    const next = new URL(location, url).href
    if (!isUpload(next, serverUrl)) throw new Problem("it redirects away from GitHub's uploads")
    return download(github, next, redirects + 1)
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > MAX_BYTES) throw new Problem('it is over 3.75 MB')
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** Checks type and size from the bytes, as one bad image makes the model's API refuse the whole request. */
function mediaTypeOf(bytes: Buffer): Image['mediaType'] {
  const view = View.from(bytes)
  const [mediaType, format] = FORMATS.find(([, { validate }]) => validate(view)) ?? []
  if (!mediaType || !format) throw new Problem('it is not a PNG, JPEG, GIF or WebP image')
  const { width, height } = format.calculate(view)
  if (Math.max(width, height) > MAX_PIXELS) throw new Problem(`it is over ${MAX_PIXELS} pixels long`)
  return mediaType
}
