import type { Repo } from './repo.js'
import { asFields, hide, iso, same, type Time } from './values.js'

export interface IssueOptions {
  number?: number
  title?: string
  body?: string
  /** `name[bot]` is an App, and null a deleted account. */
  author?: string | null
  /** Applied by the author at creation. Use `label` to say who and when. */
  labels?: string[]
  assignees?: string[]
  issueType?: string
  /** As GraphQL names them, such as `THUMBS_UP`. */
  reactions?: string[]
  locked?: boolean
  state?: 'open' | 'closed' | 'merged'
  createdAt?: Time
  updatedAt?: Time
  closedAt?: Time
}

/** Who did it, and when. */
export interface Act {
  actor?: string | null
  at?: Time
}

/** The first edit also records the original. GitHub lists edits newest first, each with the whole text. */
function editBody(target, body: string, { actor = target.author, at }: Act = {}) {
  const record = (diff, editor, editedAt) =>
    target.edits.unshift(target.repo.world.register('UserContentEdit', { diff, editor, editedAt }))
  if (target.edits.length === 0) record(target.body, target.author, target.createdAt)
  record(body, actor, iso(at))
  return Object.assign(target, { body, editor: actor, lastEditedAt: iso(at), updatedAt: iso(at) })
}

/** What comments, reviews and review comments share. */
export function writing(item: Issue, type: string, anchor: string, fields, firstId = 0) {
  const { actor = 'reader', author = actor, at, createdAt = at, ...rest } = fields
  const times = { createdAt: iso(createdAt), updatedAt: iso(createdAt), lastEditedAt: null }
  const defaults = { author, body: '', ...times, editor: null, edits: [], isMinimized: false }
  const node = item.repo.world.register(type, { ...defaults, ...asFields(rest) }, firstId)
  hide(node, { item, repo: item.repo, edit: (body: string, act?: Act) => editBody(node, body, act) })
  item.touch(createdAt)
  return Object.assign(node, { url: `${item.url}#${anchor}${node.id}` })
}

export class Issue {
  declare type: string
  declare id: number
  declare nodeId: string
  declare repo: Repo
  number = 0
  title = ''
  body = ''
  author: string | null = 'reader'
  state = 'open'
  stateReason: string | null = null
  locked = false
  labels: string[] = []
  assignees: string[] = []
  issueType: string | null = null
  reactions: string[] = []
  createdAt = ''
  updatedAt = ''
  closedAt: string | null = null
  editor: string | null = null
  lastEditedAt: string | null = null
  edits = []
  comments = []
  events = []

  open(repo: Repo, options: IssueOptions) {
    const { labels = [], state = 'open', closedAt, updatedAt, number = repo.lastNumber + 1, ...fields } = options
    if (repo.items.has(number)) throw new Error(`${repo.fullName}#${number} exists already`)
    const createdAt = iso(options.createdAt ?? closedAt ?? updatedAt)
    hide(this, { repo })
    Object.assign(this, { title: `Item ${number}`, number, createdAt, updatedAt: createdAt }, asFields(fields))
    repo.lastNumber = Math.max(repo.lastNumber, number)
    repo.items.set(number, this)
    for (const name of labels) this.label(name, { actor: this.author, at: createdAt })
    if (state !== 'open') this.close({ at: closedAt ?? updatedAt ?? createdAt })
    if (updatedAt) this.updatedAt = iso(updatedAt)
    return this
  }

  get isPull() {
    return this.type === 'PullRequest'
  }

  get scope() {
    return this.isPull ? 'pull-requests' : 'issues'
  }

  get url() {
    return `${this.repo.url}/${this.isPull ? 'pull' : 'issues'}/${this.number}`
  }

  hasLabel(name: string) {
    return this.labels.some((label) => same(label, name))
  }

  touch(at?: Time) {
    const time = iso(at)
    if (time > this.updatedAt) this.updatedAt = time
  }

  /** Adds a timeline event of a GraphQL type, such as `AssignedEvent`. */
  event(type: string, { actor = 'maintainer', at }: Act = {}, fields = {}) {
    this.events.push(this.repo.world.register(type, { actor, createdAt: iso(at), ...fields }))
    this.touch(at)
    return this
  }

  label(name: string, act?: Act) {
    if (this.hasLabel(name)) return this
    const label = this.repo.addLabel(name)
    this.labels.push(label.name)
    return this.event('LabeledEvent', act, { label })
  }

  unlabel(name: string, act?: Act) {
    this.labels = this.labels.filter((label) => !same(label, name))
    return this.event('UnlabeledEvent', act)
  }

  close(act: Act & { reason?: string } = {}) {
    const stateReason = this.isPull ? null : (act.reason ?? 'completed')
    Object.assign(this, { state: 'closed', closedAt: iso(act.at), stateReason })
    this.touch(act.at)
    return this
  }

  reopen(act?: Act) {
    Object.assign(this, { state: 'open', closedAt: null, stateReason: this.isPull ? null : 'reopened' })
    return this.event('ReopenedEvent', act)
  }

  edit({ title = this.title, body = this.body }, { actor = this.author, at }: Act = {}) {
    if (body !== this.body) editBody(this, body, { actor, at })
    if (title !== this.title) {
      this.event('RenamedTitleEvent', { actor, at }, { previousTitle: this.title, currentTitle: title })
    }
    return Object.assign(this, { title })
  }

  comment(body: string, options: Act & { author?: string | null; isMinimized?: boolean } = {}) {
    const comment = writing(this, 'IssueComment', 'issuecomment-', { ...options, body })
    this.comments.push(comment)
    return comment
  }
}
