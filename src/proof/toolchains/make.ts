import type { Detector, Project } from './project.js'

export async function readMakefile({ files, read }: Project): Promise<string> {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => files.includes(name))
  return makefile ? read(makefile) : ''
}

export const make: Detector = async (project) => {
  const rules = await readMakefile(project)
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(rules))
  return target ? { setup: undefined, tests: [`make ${target}`], linters: [], programs: ['make'] } : undefined
}
