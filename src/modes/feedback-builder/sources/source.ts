import { Problem } from '../../../core/errors.js'
import type { Repo } from '../../../core/repo.js'
import type { Comment } from '../../../github/issues/comments.js'
import type { Context } from '../../mode.js'
import type { Kind } from './values.js'

/** One line of `feedback-sources`. */
export interface Source {
  kind: 'endpoint' | 'file' | 'issues' | 'sentry'
  /** The URL less its query, the file's path, or `issues` with its label. It is what gets shown. */
  name: string
  url?: URL
  label?: string
  repo: Repo
  token?: string
  /** The other sources that differ from this one only in their query. */
  siblings?: URL[]
}

/** What each kind of source provides. */
export interface SourceReader {
  /** Whether its reports may be cited in public, but never quoted. */
  isPrivate(source: Source, context: Context): boolean | Promise<boolean>
  /** Throws unless the source can be read whole. */
  read(source: Source, context: Context): AsyncIterable<{ status: string; items: Iterable<Item> }>
}

export type ReportText = Partial<
  Record<'title' | 'body' | 'endpoint' | 'expected' | 'actual' | 'example' | 'comments', string>
>

/** A report as its source gives it. Nothing in it is cleaned yet. */
export interface Item {
  /** The id that is shown to people. */
  id?: string
  /** What tells it from the source's other items. Keys are made from it and stored on GitHub, so it must not change. */
  identity: string
  /** Its identity in version 1, where that was another. */
  formerIdentity?: string
  kind: Kind
  count: number
  /** Whoever filed it comes first. */
  reporters: string[]
  createdAt?: number
  text: Omit<ReportText, 'comments'>
  comments?: string[]
  issue?: IssueLink
  readTrace?: TraceReader
  /**
   * Why it is left out, such as "had an assignee". This and each of the `flaws` is shown after a count, as in "3 items
   * had an assignee".
   */
  skipped?: string
  flaws?: string[]
}

/** For a report that is an issue of the target repo. */
export interface IssueLink {
  number: number
  /** Set if we may comment on it. If it has `more` comments than were read, `ours` may be among those. */
  thread?: { ours: Comment | undefined; more: boolean }
}

/** One occurrence of an error, with its stack trace. */
export interface Trace {
  id: string
  title: string | undefined
  text: string
}

/** Fetches an occurrence's stack trace: the latest, or the one with this id. Undefined if it is gone. */
export type TraceReader = (id?: string) => Promise<Trace | undefined>

export class SourceError extends Problem {
  constructor(
    /** One word for the result, such as `http-401` or `timeout`. */
    readonly status: string,
    message: string,
    readonly worthRetrying = false,
  ) {
    super(message)
  }
}
