import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Problem } from '../../src/core/errors.js'
import { parseTarget } from '../../src/modes/feature/target.js'
import { findingLine, readReview, writeReview } from '../../src/record/receipt.js'
import { holds, hostileText, textOf } from './arbitraries.js'

const home = { repo: 'acme/api', serverUrl: 'https://github.com' }
const repo = fc.stringMatching(/^[a-zA-Z][a-zA-Z0-9]{0,8}\/[a-zA-Z0-9][\w-]{0,8}$/)
const number = fc.integer({ min: 1, max: 999_999 })
const sha = fc.stringMatching(/^[0-9a-f]{40}$/)
const reviewed = fc.record({ repo, number, sha }, { noNullPrototype: true })
const finding = fc.record({ severity: fc.constantFrom('critical', 'issue'), text: hostileText })
const findings = fc.array(finding, { maxLength: 5 })

test('every spelling of an issue or a repair selects the same thing', async () => {
  const gap = fc.constantFrom('', ' ', '  ', '\t')
  const flag = fc.constantFrom('', ' --fix-issues', ' —fix-issues', ' --FIX-ISSUES')
  const [short, long] = [(r, n) => `${r}#${n}`, (r, n, kind) => `${home.serverUrl}/${r}/${kind}/${n}`]
  await holds([reviewed, gap, flag, fc.constantFrom(short, long), fc.boolean()], (pull, gap, flag, spell, shout) => {
    const parse = (word, rest) => parseTarget(`${shout ? word.toUpperCase() : word}${gap}:${gap}${rest}${flag}`, home)
    const { repo, number, sha } = pull
    for (const word of ['build', 'external']) {
      const expected = { strategy: 'external', repo, issue: number, fixIssues: flag !== '' }
      expect(parse(word, spell(repo, number, 'issues'))).toEqual(expected)
    }
    const at = `${gap}@${gap}${shout ? sha.toUpperCase() : sha}`
    expect(parse('repair', spell(repo, number, 'pull') + at)).toEqual({ strategy: 'repair', ...pull })
  })
})

const selectorText = textOf([
  ...[
    'watched',
    'external',
    'dormant',
    'build',
    'repair',
    ':',
    ': ',
    ' ',
    '\n',
    '#',
    '@',
    '/',
    '7',
    '0',
    'é',
    '--fix-issues',
  ],
  ...['acme/web', 'https://github.com/', 'https://other.example/', '/issues/', 'ab12'.repeat(10), 'add retries'],
])

test('an instruction comes through whole, and cannot choose another repo or branch', async () => {
  await holds([repo, fc.oneof(hostileText, selectorText)], (repo, text) => {
    const instruction = `Do ${text}.`
    expect(parseTarget(`watched:${instruction}`, home)).toEqual({ strategy: 'watched', instruction, fixIssues: false })
    expect(parseTarget(`build:${repo}: ${instruction}`, home)).toEqual({
      strategy: 'external',
      repo,
      instruction,
      fixIssues: false,
    })
  })
})

test('any text is refused with the forms, or selects only what it names', async () => {
  await holds([fc.constantFrom('', 'build:', 'external:', 'dormant:', 'repair:'), selectorText], (start, rest) => {
    const text = start + rest
    let target
    try {
      target = parseTarget(text, home)
    } catch (error) {
      return expect(error.message).toContain('use one of: watched')
    }
    if (target.repo && target.repo !== home.repo) expect(text).toContain(target.repo)
    if (target.instruction) expect(text).toContain(target.instruction)
    if (target.issue !== undefined) expect(target.issue).toBeGreaterThan(0)
    if (target.strategy === 'repair') expect(text).toMatch(new RegExp(`^\\s*repair[^]*${target.sha}`))
  })
})

test('a review reads back as written, whatever its findings say and however its lines end', async () => {
  await holds([reviewed, findings, fc.constantFrom('\n', '\r\n', '\n\n')], (pull, written, ending) => {
    const read = readReview(writeReview(pull, written).replaceAll('\n', ending), pull)
    expect(read.map(({ severity, text }) => `- [${severity.toUpperCase()}] ${text}`)).toEqual(written.map(findingLine))
  })
})

test('a receipt holds for no other pull request, commit or count of findings', async () => {
  await holds([reviewed, reviewed, findings, finding], (pull, other, written, extra) => {
    const review = writeReview(pull, [extra, ...written])
    const [first, ...rest] = review.split('\n')
    const flipped = findingLine({ ...extra, severity: extra.severity === 'issue' ? 'critical' : 'issue' })
    const tampered = [
      rest,
      [first, first, ...rest],
      [flipped, ...rest],
      [review, rest.at(-1)],
      [first, ...rest.slice(0, -1)],
    ]
    for (const lines of tampered) expect(() => readReview(lines.join('\n'), pull)).toThrow(Problem)
    for (const key of Object.keys(pull).filter(
      (key) => `${pull[key]}`.toLowerCase() !== `${other[key]}`.toLowerCase(),
    )) {
      expect(() => readReview(review, { ...pull, [key]: other[key] })).toThrow(Problem)
    }
  })
})
