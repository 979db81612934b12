// The worlds in which the files in fixtures/v1 were written. Nothing in them may change, as the files hold their hashes.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export const fixture = (name: string) => readFileSync(new URL(`../fixtures/v1/${name}`, import.meta.url), 'utf8')

export const ON_SCHEDULE = { event: { name: 'schedule' } }

export const REPORTS = [
  { id: 1, kind: 'bug', title: 'paging is broken', created_at: '2026-12-01T00:00:00Z' },
  { id: 2, kind: 'bug', title: 'paging ends early', created_at: '2026-12-02T00:00:00Z', count: 3 },
  { id: 3, kind: 'missing_feature', title: 'sorting is missing', created_at: '2026-12-03T00:00:00Z' },
  { id: 4, kind: 'confusing', title: 'something is odd', created_at: '2026-12-04T00:00:00Z' },
]

/** A file, as an endpoint's port would be part of every key. */
export const runOnReports = (stage, reports: object[], inputs = {}) =>
  stage.start(
    { 'feedback-sources': 'reports.json', 'feedback-token': '', ...inputs },
    { workspaceFiles: { 'reports.json': JSON.stringify(reports) } },
  ).finished

export const TWO_SOURCES = { 'feedback-sources': 'reports.json\nmissing.json' }

export function runOnIdeas(stage, inputs = {}) {
  const repos = ['acme/api', 'acme/web', 'acme/docs']
  for (const repo of repos.slice(stage.repo.world.repo(repos[1]) ? 3 : 1)) {
    stage.github.addRepo(repo, { files: { 'README.md': `# ${repo}\n` } })
  }
  stage.repo.issues[0].close()
  const ideas = repos.map((repo) => `${repo}: Add cursors to ${repo}`)
  return stage.start({ repos: repos.join('\n'), ideas: ideas.join('\n'), ...inputs }, ON_SCHEDULE).finished
}

/** Fixes what would otherwise come from the clock, or from the stand-in's counter. */
export function pin({ repo }) {
  for (const { events } of repo.issues) events[0].createdAt = '2026-12-01T00:00:00Z'
  for (const [index, thread] of (repo.pulls[0]?.threads ?? []).entries()) {
    thread.comments[0].id = 4_000_000_001 + index
    thread.nodeId = `PRRT_${index + 1}`
    repo.world.nodes.set(thread.nodeId, thread)
  }
}

/** Puts a stored entry in the cache under its own key, and returns its state. */
export function restore({ cache }, name: string) {
  const { key, files } = JSON.parse(fixture(name))
  const folder = mkdtempSync(join(tmpdir(), 'cache-entry-'))
  for (const [path, content] of Object.entries(files)) writeFileSync(join(folder, path), JSON.stringify(content))
  // The cache library unpacks with zstd where that is installed.
  const compressor = spawnSync('zstd', ['--version']).error ? 'gzip' : 'zstd'
  const archive = execFileSync('tar', [
    '-cf',
    '-',
    '--use-compress-program',
    compressor,
    '-C',
    folder,
    ...Object.keys(files),
  ])
  rmSync(folder, { recursive: true })
  const stop = cache.intercept(({ query }) => {
    cache.entries.push({ id: 0, key, version: query.get('version'), archive })
    stop()
  })
  return files['state.json']
}

export const savedState = ({ cache }) => JSON.parse(cache.files()['state.json'])
