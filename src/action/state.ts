import { randomUUID } from 'node:crypto'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { z } from 'zod'
import { remember } from '../core/collections.js'
import { parseJson } from '../core/json.js'
import type { Log } from '../core/log.js'
import { timed } from '../core/stopwatch.js'
import { digest } from '../core/text/text.js'
import { pause } from '../core/time.js'
import type { Runner } from './runner.js'

const FILE = 'state.json'
const RESTORE_TIMEOUT_MS = 60_000
const SAVE_TIMEOUT_MS = 60_000
/** A cancelled step is killed after ten seconds, and the summary is still to be written. */
const HURRIED_SAVE_TIMEOUT_MS = 5_000

/**
 * The library is half of the bundle. Loading it late lets the first requests go out sooner. gh-triage never loads it.
 */
const loadCache = (): Promise<typeof import('@actions/cache')> => import('@actions/cache')

interface OpenState {
  value: unknown
  asSaved: string
}

/** JSON documents kept between runs in actions/cache. They only save money: a mode must be right without them. */
export class StateStore {
  private readonly documents = new Map<string, Promise<OpenState>>()
  /**
   * Saves and restores take turns, as they all use one file. The cache finds an entry by its file's path as well as its
   * key.
   */
  private readonly inTurn = pLimit(1)

  constructor(
    private readonly folder: string,
    private readonly runner: Runner,
    private readonly log: Log,
    private readonly signal: AbortSignal,
  ) {}

  /**
   * The newest state saved for this mode and scope, or `empty`. Change it in place: it is saved when the run ends.
   * Jobs with different scopes, such as the legs of a matrix, never overwrite each other's state.
   * With `inherit`, a scope that has no state yet starts from a copy of the mode's newest.
   */
  async open<T>(mode: string, scope: string[], schema: z.ZodType<T>, empty: T, { inherit = false } = {}): Promise<T> {
    const anyScope = `feedback-action-${mode}-`
    const prefix = `${anyScope}${digest(...scope.map((part) => part.toLowerCase()).sort())}-`
    const opened = await remember(this.documents, prefix, async () => {
      const entry = await timed('the cache', () => this.inTurn(() => this.restore(prefix, inherit ? [anyScope] : [])))
      const restored = entry && parseJson(entry.json, schema)
      if (entry && !restored) this.log.info('The saved state cannot be read, so this is a cold start.')
      const isCopy = restored && !entry.key.startsWith(prefix)
      return { value: restored ?? empty, asSaved: isCopy ? '' : JSON.stringify(restored ?? empty) }
    })
    return opened.value as T
  }

  /** Saves the documents that changed since they were restored or last saved. False if any could not be saved. */
  async save(): Promise<boolean> {
    const saves = [...this.documents].map(async ([prefix, opening]) => {
      const opened = await opening.catch(() => undefined)
      const json = JSON.stringify(opened?.value)
      if (!opened || json === opened.asSaved) return true
      const saved = await timed('the cache', () => this.inTurn(() => this.upload(prefix, json)))
      if (saved) opened.asSaved = json
      return saved
    })
    return (await Promise.all(saves)).every(Boolean)
  }

  private async upload(prefix: string, json: string): Promise<boolean> {
    const cache = await loadCache()
    if (!cache.isFeatureAvailable()) return false
    // Entries cannot be overwritten, so each save has a key of its own and restoring goes by prefix.
    const key = `${prefix}${this.runner.runId}-${this.runner.runAttempt}-${randomUUID().slice(0, 8)}`
    const timeout = this.signal.aborted ? HURRIED_SAVE_TIMEOUT_MS : SAVE_TIMEOUT_MS
    await writeFile(join(this.folder, FILE), json)
    process.chdir(this.folder)
    const id = await Promise.race([cache.saveCache([FILE], key).catch(() => -1), setTimeout(timeout, -1)])
    process.chdir(this.runner.temp)
    return id !== -1
  }

  private async restore(prefix: string, fallbacks: string[]): Promise<{ key: string; json: string } | undefined> {
    await mkdir(this.folder, { recursive: true })
    const cache = await loadCache()
    if (!cache.isFeatureAvailable()) return undefined
    // An entry matches only under the same path, relative to the workspace. Giving the library a workspace of its
    // own keeps that path equal on every runner, and keeps the file out of the user's checkout.
    process.env.GITHUB_WORKSPACE = this.folder
    await rm(join(this.folder, FILE), { force: true })
    const restoring = cache.restoreCache([FILE], prefix, [prefix, ...fallbacks])
    const hit = await Promise.race([restoring, pause(RESTORE_TIMEOUT_MS, this.signal)]).catch(() => undefined)
    return hit ? { key: hit, json: await readFile(join(this.folder, FILE), 'utf8').catch(() => '') } : undefined
  }
}
