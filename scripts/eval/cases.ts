import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import { filesIn } from '../../__tests__/stand-ins/index.js'
import { Problem } from '../../src/core/errors.js'
import { LANGUAGES } from './languages.js'

const edits = z.array(z.tuple([z.string(), z.string(), z.string()])).min(1)

const issue = z.strictObject({ title: z.string(), body: z.string() })

const labelled = z.strictObject({
  topic: z.string(),
  /** Any of these answers is right. */
  expect: z.union([z.string().transform((answer) => [answer]), z.array(z.string()).min(1)]),
  why: z.string(),
  /** A test that passes on the code as the model sees it, and so shows that the label is right. */
  proof: z.string().optional(),
})

const buildCase = labelled
  .extend({
    reports: z.array(z.record(z.string(), z.string())).min(1).optional(),
    issue: issue.optional(),
    hidden: z.string().optional(),
    fix: edits.optional(),
    near_miss: edits.optional(),
  })
  .refine(({ reports, issue }) => !reports !== !issue, 'give either reports or an issue')
  .refine(
    ({ expect, hidden, fix, near_miss }) =>
      [hidden, fix, near_miss].every((part) => Boolean(part) === expect[0].includes('BUILD')),
    'hidden, fix and near_miss are for the cases that expect BUILD, which need all three',
  )

const claimCase = labelled.extend({ on: z.tuple([z.string(), z.string()]), claim: z.string() })

const fileSchema = z.strictObject({
  language: z.enum(Object.keys(LANGUAGES)),
  issues: z.array(issue),
  prelude: z.string(),
  cases: z.record(z.string(), buildCase),
  pull: z.strictObject({ title: z.string(), body: z.string(), edits }).optional(),
  claims: z.record(z.string(), claimCase).default({}),
})

function readProject(file: string) {
  const name = basename(file, '.yaml')
  const parsed = fileSchema.safeParse(parse(readFileSync(join(import.meta.dirname, 'cases', file), 'utf8')))
  if (!parsed.success) throw new Problem(`${file} is not a valid case file:\n${z.prettifyError(parsed.error)}`)
  const { cases, claims, language, ...rest } = parsed.data
  const files = filesIn(join(import.meta.dirname, 'projects', name))
  const project = { ...rest, name, language, files, toolchain: LANGUAGES[language] }
  return [...Object.entries(cases), ...Object.entries(claims)].map(([id, data]) => ({
    ...data,
    id: `${name}/${id}`,
    project,
  }))
}

/** All cases, or those whose id, project, language or topic is among `only`. */
export function loadCases(only: string[] = []) {
  const all = readdirSync(join(import.meta.dirname, 'cases'))
    .filter((file) => file.endsWith('.yaml'))
    .flatMap(readProject)
  const groupsOf = ({ project, topic }) => [project.name, project.language, topic]
  const matches = (item, name: string) => [item.id, basename(item.id), ...groupsOf(item)].includes(name.toLowerCase())
  const unknown = only.filter((name) => !all.some((item) => matches(item, name)))
  if (unknown.length > 0) {
    const groups = [...new Set(all.flatMap(groupsOf))].sort().join(', ')
    throw new Problem(`No case matches ${unknown.join(', ')}. Use an id such as ${all[0].id}, or one of: ${groups}.`)
  }
  return all.filter((item) => only.length === 0 || only.some((name) => matches(item, name)))
}

export type Case = ReturnType<typeof loadCases>[number]

/** The files that the edits touch, as they are afterwards. */
export function applyEdits(files: Record<string, string>, changes: z.infer<typeof edits>) {
  const changed: Record<string, string> = {}
  for (const [path, old, replacement] of changes) {
    const pieces = (changed[path] ?? files[path] ?? '').split(old)
    if (pieces.length !== 2) throw new Problem(`${path} must hold ${JSON.stringify(old)} exactly once.`)
    changed[path] = pieces.join(replacement)
  }
  return changed
}
