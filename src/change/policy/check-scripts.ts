import { posix } from 'node:path'
import { isTestFile } from '../../proof/test-files.js'
import { readMakefile } from '../../proof/toolchains/make.js'
import { readPackageJson } from '../../proof/toolchains/package-json.js'
import type { Project } from '../../proof/toolchains/project.js'
import { projectIn } from '../../proof/toolchains/project.js'

const SHELL_SCRIPT = /(?<![\w./-])[\w./-]+\.(?:sh|bash)\b/g
const PRELOADED_FILE = / (?:-r|--require|--import|--loader)[ =]([\w./-]+)/g
const STARTED_FILE =
  /(?:\b(?:node|tsx|bash|sh|python3?|ruby)(?! +(?:--check|-c|-n) )(?: +--?[\w-]+)* +|(?:^|[;&|]) *(?=[\w.-]+\/))([\w./-]+)/gm

/** The repo's own files that its checks start. Rewriting one would forge the proof. */
export async function checkScripts(project: Project, check: string): Promise<string[]> {
  const entered = [...check.matchAll(/\bcd (?:'([^']+)'|([\w./@+-]+))/g)].map(
    ([, quoted, plain]) => quoted ?? plain ?? '',
  )
  const found = [...new Set(['', ...entered])].map(async (folder) => {
    const own = projectIn(project, folder && posix.join(folder, '.').replace(/\/$/, ''))
    // A package's script may start one that lies outside its folder.
    const reachable = project.files.map((file) => (folder ? posix.relative(`/${folder}`, `/${file}`) : file))
    return (await scriptsOfProject(own, check, reachable)).map((path) => posix.join(folder, path))
  })
  return [...new Set((await Promise.all(found)).flat())]
}

async function scriptsOfProject(project: Project, check: string, files: string[]): Promise<string[]> {
  const scripts = Object.entries((await readPackageJson(project))?.scripts ?? {})
  const commands = new Set([check])
  // A set's loop also visits what is added on the way, so scripts that run scripts are followed to the end.
  for (const command of commands) {
    const words = command.split(/[^\w:.-]+/).flatMap((word) => [word, `pre${word}`, `post${word}`])
    for (const [name, script] of scripts) {
      if (/test|lint|check/.test(name) || words.includes(name)) commands.add(String(script))
    }
  }
  const makefile = /\bmake\b/.test(check) ? await readMakefile(project) : ''
  return scriptsStartedBy([...commands].join('\n'), makefile, files)
}

/** Those of `files` that the commands start. Test files are left out, as a fix must be able to add to them. */
export function scriptsStartedBy(commands: string, makefile: string, files: string[]): string[] {
  const scripts = [...`${commands}\n${makefile}`.matchAll(SHELL_SCRIPT)].map(([path]) => path)
  const started = [...commands.matchAll(PRELOADED_FILE), ...commands.replace(PRELOADED_FILE, '').matchAll(STARTED_FILE)]
    .map(([, path = '']) => path)
    .filter((path) => !isTestFile(path))
  return [...scripts, ...started].map((path) => path.replace(/^\.\//, '')).filter((path) => files.includes(path))
}
