import { execFileSync } from 'node:child_process'
import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { iso, type Time } from './values.js'
import type { World } from './world.js'

type Content = string | Buffer
export type FileSpec = Content | { content: Content; mode?: string } | { symlink: string } | { submodule: string }
export type Files = Record<string, FileSpec | null>

export interface CommitOptions {
  message?: string
  author?: string
  date?: Time
  /** Where a new branch starts: the default branch unless given. */
  from?: string
}

export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' }
const MAIL_DOMAIN = '@users.noreply.github.com'
const LOG_FORMAT = '--format=%H%x1f%T%x1f%P%x1f%an%x1f%ae%x1f%aI%x1f%cn%x1f%ce%x1f%cI%x1f%B'

export const person = (login: string, date?: Time) => ({ name: login, email: login + MAIL_DOMAIN, date: iso(date) })
export const loginOf = ({ email }) => (email.endsWith(MAIL_DOMAIN) ? email.slice(0, -MAIL_DOMAIN.length) : null)

const identity = ({ name, email, date }) => `${name} <${email}> ${Math.floor(Date.parse(iso(date)) / 1000)} +0000`
const data = (content: Content) => [`data ${Buffer.byteLength(content)}\n`, content, '\n']

function importFile(path: string, spec) {
  const quoted = JSON.stringify(path)
  if (spec === null) return [`D ${quoted}\n`]
  if (spec.submodule) return [`M 160000 ${spec.submodule} ${quoted}\n`]
  const mode = spec.symlink ? '120000' : (spec.mode ?? '100644')
  return [`M ${mode} inline ${quoted}\n`, ...data(spec.symlink ?? spec.content ?? spec)]
}

/** A bare repo, created on first use. A fork shares its parent's objects. */
export class GitStore {
  private path?: string

  constructor(
    private readonly world: World,
    private readonly repo: { fullName: string; defaultBranch: string; parent?: { gitDir: string } },
  ) {}

  get exists() {
    return this.path !== undefined
  }

  get dir() {
    if (this.path) return this.path
    const { fullName, defaultBranch, parent } = this.repo
    this.path = join(this.world.folder, `${fullName}.git`)
    execFileSync('git', ['init', '-q', '--bare', '--template=', '-b', defaultBranch, this.path], { env: GIT_ENV })
    if (parent) {
      rmSync(join(this.path, 'objects'), { recursive: true })
      symlinkSync(join(parent.gitDir, 'objects'), join(this.path, 'objects'))
    }
    return this.path
  }

  bytes(args: string[], input?: Content, env = {}) {
    const options = { input, env: { ...GIT_ENV, ...env, GIT_DIR: this.dir }, maxBuffer: 2 ** 30 }
    return execFileSync('git', args, { ...options, cwd: this.dir, stdio: 'pipe' })
  }

  run(args: string[], input?: Content, env = {}) {
    return this.bytes(args, input, env).toString().replace(/\n$/, '')
  }

  /** Undefined where git says no. */
  ask(...args: string[]): string | undefined {
    if (!this.exists) return undefined
    return this.world.read(`${this.path} ${args.join('\0')}`, () => {
      try {
        return this.run(args)
      } catch (error) {
        if (!error.status) throw error
        return undefined
      }
    })
  }

  /** Full ref names to their SHAs, by name. */
  refs() {
    const lines = this.ask('for-each-ref', '--format=%(refname) %(objectname)')?.split('\n') ?? []
    return new Map(lines.filter(Boolean).map((line) => line.split(' ') as [string, string]))
  }

  /** Nothing here packs refs, so a branch is a file. */
  hasBranch(name: string) {
    return this.exists && existsSync(join(this.dir, 'refs/heads', name))
  }

  resolve(expression: string) {
    return this.ask('rev-parse', '--verify', '-q', '--end-of-options', expression)
  }

  commitSha(ref: string) {
    return this.resolve(`${ref}^{commit}`)
  }

  typeOf(sha: string) {
    return /^[0-9a-f]{40}$/.test(sha) ? this.ask('cat-file', '-t', sha) : undefined
  }

  blob(sha: string) {
    return this.bytes(['cat-file', 'blob', sha])
  }

  entries(tree: string, ...args: string[]) {
    const lines = this.ask('ls-tree', '-z', tree, ...args)?.split('\0') ?? []
    return lines.filter(Boolean).map((line) => {
      const [, sha, path] = /^\d+ \w+ (\w+)\t(.*)$/s.exec(line)
      return { sha, path }
    })
  }

  log(...args: string[]) {
    const records = this.ask('log', '-z', LOG_FORMAT, ...args)?.split('\0') ?? []
    return records.filter(Boolean).map((record) => {
      const [sha, tree, parents, ...rest] = record.split('\x1f')
      const [author, committer] = [0, 3].map((at) => ({ name: rest[at], email: rest[at + 1], date: iso(rest[at + 2]) }))
      return { sha, tree, parents: parents ? parents.split(' ') : [], author, committer, message: rest[6].trimEnd() }
    })
  }

  writeBlob(content: Content) {
    return this.run(['hash-object', '-w', '--stdin'], content)
  }

  writeCommit({ tree, parents, author, committer = author, message }) {
    const head = [`tree ${tree}`, ...parents.map((sha) => `parent ${sha}`)]
    const text = [...head, `author ${identity(author)}`, `committer ${identity(committer)}`, '', message].join('\n')
    return this.run(['hash-object', '-t', 'commit', '-w', '--stdin'], text)
  }

  /** One process, however many files. */
  commitFiles(branch: string, parent: string | undefined, files: Files, options: CommitOptions) {
    const { message = 'Update files', author = 'maintainer', date } = options
    const parts = [
      `commit refs/heads/${branch}\nmark :1\ncommitter ${identity(person(author, date))}\n`,
      ...data(message),
      parent ? `from ${parent}\n` : '',
      ...Object.entries(files).flatMap(([path, spec]) => importFile(path, spec)),
      '\nget-mark :1\n',
    ]
    const stream = Buffer.concat(parts.map((part) => Buffer.from(part)))
    return this.run(['-c', 'fastimport.unpackLimit=0', 'fast-import', '--quiet', '--force'], stream)
  }
}
