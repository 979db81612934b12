import type { Detector, Project } from './project.js'
import { readFirst } from './project.js'

export function readMakefile(project: Project): Promise<string> {
  return readFirst(project, 'GNUmakefile', 'makefile', 'Makefile')
}

export const make: Detector = async (project) => {
  const rules = await readMakefile(project)
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(rules))
  return target ? { tests: [`make ${target}`] } : undefined
}
