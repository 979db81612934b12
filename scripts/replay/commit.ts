// One commit of a local repo, as a repo's files before it and a model that makes exactly that change.
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { call, calls, type Script, type World } from '../../__tests__/stand-ins/index.js'
import { pathPolicy } from '../../src/change/policy/path-policy.js'
import { git, gitBytes } from '../git.js'

const ANNOUNCEMENT = { name: 'Replay', what: 'A replay.', why: 'To measure.', how: 'As committed.', next: 'Nothing.' }
/** Linux refuses an argument of more than 128 kB. */
const PIECE_CHARS = 60_000

export interface Commit {
  sha: string
  subject: string
  /** The changed files, less those that the action protects, which a model would have been told to leave. */
  paths: string[]
  patch: Buffer
}

export function readCommit(repo: string, revision: string): Commit {
  const [sha, subject] = git(repo, 'log', '-1', '--format=%H%n%s', revision, '--').split('\n')
  const diff = ['diff-tree', '-r', '--no-renames', `${sha}^`, sha]
  const changed = git(repo, ...diff, '-z', '--name-only')
    .split('\0')
    .slice(0, -1)
  const paths = changed.filter((path) => !pathPolicy([], [], [])(path))
  if (paths.length === 0) throw new Error(`${revision} changes only protected files.`)
  return { sha, subject, paths, patch: gitBytes(repo, [...diff, '-p', '--binary', '--', ...paths]) }
}

/** Makes the files at `revision` the one commit of a stand-in repo, and returns that commit. */
export function copyFiles(repo: string, revision: string, target: World['repo']): string {
  const tree = git(repo, 'rev-parse', `${revision}^{tree}`).trim()
  const pack = gitBytes(repo, ['pack-objects', '--revs', '--stdout', '-q'], `${tree}\n`)
  target.store.run(['index-pack', '--stdin'], pack)
  const identity = ['-c', 'user.name=maintainer', '-c', 'user.email=maintainer@localhost']
  const sha = target.git(...identity, 'commit-tree', '-m', 'Base', tree)
  target.git('update-ref', 'refs/heads/main', sha)
  return sha
}

/** Serves the submodules that the local repo has fetched from the stand-in too. The others stay out of reach. */
export function copySubmodules(repo: string, revision: string, { github, repo: target }: World): void {
  const text = (...args: string[]) => git(repo, ...args).trim()
  if (!text('ls-tree', revision, '.gitmodules')) return
  const rows = text('config', '--blob', `${revision}:.gitmodules`, '--get-regexp', '[.]path$').split('\n')
  const sections = rows.map((row, index) => {
    const [, name, path] = /^submodule\.(.*)\.path (.*)$/.exec(row)
    const objects = resolve(repo, text('rev-parse', '--git-path', `modules/${name}/objects`))
    const copy = github.addRepo(`${target.owner}/submodule-${index}`)
    writeFileSync(join(copy.gitDir, 'objects/info/alternates'), objects)
    return `[submodule "${name}"]\n\tpath = ${path}\n\turl = ${copy.url}.git\n`
  })
  target.commit('main', { '.gitmodules': sections.join('') })
}

/** It applies the patch, and hands it in again whatever it is told. */
export function perfectModel({ subject, paths, patch }: Commit): Script {
  const pieces = patch.toString('base64').match(new RegExp(`.{1,${PIECE_CHARS}}`, 'g'))
  const apply = [...pieces.map((piece) => `echo ${piece} >> ~/replay`), 'base64 -d ~/replay | git apply']
  const changes = paths.map((path) => ({ path, change: 'As in the commit' }))
  const handIn = { outcome: 'done', type: 'fix', title: subject, summary: subject, changes, extra: ANNOUNCEMENT }
  return ({ turn }) => (turn === 1 ? calls(apply.map((command) => ['shell', { command }])) : call('finish', handIn))
}
