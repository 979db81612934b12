import { randomUUID } from 'node:crypto'
import { readArchive, rewriteArchive } from './cache-archive.js'
import { type Answer, hasBearer, type Received, serve } from './loopback.js'

export interface CacheEntry {
  id: number
  key: string
  version: string
  archive: Buffer
}

const V1 = '/_apis/artifactcache/'
const V2 = '/twirp/github.actions.results.api.v1.CacheService/'
const BLOBS = '/account/container/'
const DENIED = 'cache write denied: this run may only read the cache'
const EXISTS = 'cache entry with the same key, version, and scope already exists'

const ok = (body: unknown): Answer => ({ status: 200, body })
// v1 clients read `message`, v2 clients `msg`.
const refuse = (status: number, message: string): Answer => ({ status, body: { message, msg: message } })

/** The Actions cache service, in both of the protocols that @actions/cache speaks. */
export async function startCache() {
  const token = `runtime-${randomUUID()}`
  const signature = randomUUID()
  const entries: CacheEntry[] = []
  const uploads = new Map<number, CacheEntry>()
  let lastId = 0

  const blobUrl = ({ id }: CacheEntry) => `${cache.url}${BLOBS}${id}?sig=${signature}`
  const named = (among: Iterable<CacheEntry>, { key, version }) =>
    [...among].find((entry) => entry.key === key && entry.version === version)

  function lookUp(keys: string[], version: string | null) {
    const newestFirst = entries.filter((entry) => entry.version === version).reverse()
    return keys
      .map((key) => named(newestFirst, { key, version }) ?? newestFirst.find((entry) => entry.key.startsWith(key)))
      .find(Boolean)
  }

  function reserve({ key, version }) {
    if (named([...entries, ...uploads.values()], { key, version })) return undefined
    const upload = { id: ++lastId, key, version, archive: Buffer.alloc(0) }
    uploads.set(upload.id, upload)
    return upload
  }

  function commit(upload: CacheEntry | undefined, size: number) {
    if (upload?.archive.length !== size) return false
    entries.push(upload)
    return uploads.delete(upload.id)
  }

  function v1({ method, path, query, headers, raw }: Received): Answer {
    const [resource, id] = path.slice(V1.length).split('/')
    if (method === 'GET' && resource === 'cache') {
      const hit = lookUp(query.get('keys')?.split(',') ?? [], query.get('version'))
      return hit ? ok({ cacheKey: hit.key, archiveLocation: blobUrl(hit) }) : { status: 204 }
    }
    if (method === 'POST' && resource === 'caches' && !id) {
      if (cache.denyWrites) return refuse(403, DENIED)
      const reserved = reserve(JSON.parse(raw.toString()))
      return reserved ? { status: 201, body: { cacheId: reserved.id } } : refuse(409, EXISTS)
    }
    const upload = uploads.get(Number(id))
    if (!upload) return refuse(404, 'no such upload')
    if (method !== 'PATCH') {
      return commit(upload, JSON.parse(raw.toString()).size) ? { status: 204 } : refuse(400, 'wrong size')
    }
    const start = Number(/^bytes (\d+)-/.exec(headers['content-range'] ?? '')?.[1])
    if (Number.isNaN(start)) return refuse(400, 'Content-Range is required')
    upload.archive = Buffer.concat([upload.archive], Math.max(upload.archive.length, start + raw.length))
    raw.copy(upload.archive, start)
    return { status: 204 }
  }

  function v2({ path, raw }: Received): Answer {
    const body = JSON.parse(raw.toString())
    switch (path.slice(V2.length)) {
      case 'GetCacheEntryDownloadURL': {
        const hit = lookUp([body.key, ...(body.restore_keys ?? [])], body.version)
        return ok(hit ? { ok: true, signed_download_url: blobUrl(hit), matched_key: hit.key } : { ok: false })
      }
      case 'CreateCacheEntry': {
        if (cache.denyWrites) return ok({ ok: false, message: DENIED })
        const reserved = reserve(body)
        return reserved ? ok({ ok: true, signed_upload_url: blobUrl(reserved) }) : refuse(409, EXISTS)
      }
      case 'FinalizeCacheEntryUpload': {
        const upload = named(uploads.values(), body)
        return ok(commit(upload, Number(body.size_bytes)) ? { ok: true, entry_id: String(upload?.id) } : { ok: false })
      }
      default:
        return refuse(404, 'no such method')
    }
  }

  function blob({ method, path, query, headers, raw }: Received): Answer {
    if (query.get('sig') !== signature) return refuse(403, 'bad signature')
    const id = Number(path.slice(BLOBS.length))
    const entry = method === 'PUT' ? uploads.get(id) : entries.find((candidate) => candidate.id === id)
    if (!entry) return refuse(404, 'no such blob')
    if (method !== 'PUT') return { ...ok(entry.archive), headers: { 'content-type': 'application/octet-stream' } }
    if (headers['x-ms-blob-type'] !== 'BlockBlob') return refuse(400, 'x-ms-blob-type is required')
    entry.archive = raw
    return { status: 201 }
  }

  function newest() {
    const entry = entries.at(-1)
    if (!entry) throw new Error('The cache is empty')
    return entry
  }

  const server = await serve((request) => {
    if (request.path.startsWith(BLOBS)) return blob(request)
    if (!hasBearer(request, token)) return refuse(401, 'bad runtime token')
    if (request.path.startsWith(V1)) return v1(request)
    return request.method === 'POST' && request.path.startsWith(V2) ? v2(request) : refuse(404, 'no such route')
  })

  const cache = Object.assign(server, {
    token,
    /** Oldest first. */
    entries,
    denyWrites: false,
    /** The client picks v2 only when GITHUB_SERVER_URL is also github.com, *.ghe.com or *.localhost. */
    env: (protocol: 'v1' | 'v2' = 'v1'): Record<string, string> => ({
      ACTIONS_RUNTIME_TOKEN: token,
      ...(protocol === 'v1'
        ? { ACTIONS_CACHE_URL: `${server.url}/` }
        : { ACTIONS_RESULTS_URL: `${server.url}/`, ACTIONS_CACHE_SERVICE_V2: 'true' }),
    }),
    clear() {
      entries.length = 0
      uploads.clear()
    },
    files: (entry = newest()) => readArchive(entry.archive),
    /** Swaps what an entry holds, keeping its key and version. */
    plant(contents: string | Record<string, string>, entry = newest()) {
      entry.archive = rewriteArchive(entry.archive, contents)
    },
  })
  return cache
}
