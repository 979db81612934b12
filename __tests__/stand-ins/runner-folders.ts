import { chownSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

const PREFIX = join(tmpdir(), `runner-${crypto.randomUUID().slice(0, 8)}`)
const jobs = new Map<string, { running: boolean }>()

const remove = (path: string) => rmSync(path, { recursive: true, force: true })

function freeRoot() {
  let slot = 0
  while (jobs.get(`${PREFIX}-${slot}`)?.running) slot++
  return `${PREFIX}-${slot}`
}

/**
 * Empty folders for one job. Jobs that follow one another get the same paths, as on a hosted runner,
 * because a cache entry's version is a hash of its literal paths.
 */
export function claimFolders(repoName: string, root = freeRoot()) {
  if (jobs.get(root)?.running) throw new Error(`A job is still running in ${root}`)
  const job = { running: true }
  jobs.set(root, job)
  const [home, work] = [join(root, 'home'), join(root, 'work')]
  const dirs = { root, home, temp: join(work, '_temp'), workspace: join(work, repoName, repoName) }
  for (const dir of [home, work]) remove(dir)
  for (const dir of Object.values(dirs)) mkdirSync(dir, { recursive: true })
  return {
    dirs,
    release() {
      job.running = false
    },
    cleanUp() {
      if (jobs.get(root) === job) remove(root)
    },
  }
}

export function writeFiles(dir: string, files: Record<string, string | Buffer> = {}) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), content)
  }
}

export function handOver(root: string, uid: number) {
  for (const path of ['', ...readdirSync(root, { recursive: true })]) chownSync(join(root, String(path)), uid, uid)
}
