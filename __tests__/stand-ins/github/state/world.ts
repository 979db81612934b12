import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Repo } from './repo.js'
import type { Token } from './token.js'
import { same } from './values.js'

/** Everything that one stand-in holds. */
export class World {
  serverUrl = ''
  apiUrl = ''
  offsetLinks = false
  readonly repos: Repo[] = []
  readonly tokens = new Map<string, Token>()
  readonly nodes = new Map()
  readonly uploads = new Map()
  private readonly views = new Map()
  private reads?: Map<string, unknown>
  private lastId = 1000
  private root?: string

  get folder() {
    this.root ??= mkdtempSync(join(tmpdir(), 'github-stand-in-'))
    return this.root
  }

  removeFolder() {
    if (this.root) rmSync(this.root, { recursive: true, force: true, maxRetries: 3 })
  }

  repo(fullName: string) {
    return this.repos.find((repo) => same(repo.fullName, fullName))
  }

  isUser(login: string) {
    return [...this.tokens.values()].some((token) => token.kind === 'user' && same(token.login, login))
  }

  isOrganization(login: string) {
    const declared = this.repos.some((repo) => same(repo.owner, login) && repo.ownerType === 'Organization')
    return declared && !this.isUser(login)
  }

  /** Gives an object its ids and GraphQL type. Assigning to a field of the result drops the cached views. */
  register<T extends object>(type: string, fields: T, firstId = 0) {
    const id = firstId + ++this.lastId
    const nodeId = `${type.replace(/[a-z]/g, '')}_kw${Buffer.from(String(id)).toString('base64url')}`
    const node = new Proxy(Object.assign(fields, { type, id, nodeId }), {
      set: (target, name, value) => {
        this.changed()
        return Reflect.set(target, name, value)
      },
    })
    this.nodes.set(nodeId, node)
    this.changed()
    return node
  }

  changed() {
    if (this.views.size > 0) this.views.clear()
    this.reads?.clear()
  }

  /** A sorted or filtered list, kept until the next change so that a page costs only its own size. */
  view<T>(key: unknown[], compute: () => T): T {
    return remember(this.views, JSON.stringify(key), compute)
  }

  /** Git can change behind our back, so what is read from it is kept for one request only. */
  read<T>(key: string, compute: () => T): T {
    return this.reads ? remember(this.reads, key, compute) : compute()
  }

  duringRequest<T>(answer: () => T): T {
    this.reads = new Map()
    try {
      return answer()
    } finally {
      this.reads = undefined
    }
  }
}

export function remember(cache, key, compute) {
  if (!cache.has(key)) cache.set(key, compute())
  return cache.get(key)
}
