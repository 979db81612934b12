import { describe, expect, it } from 'vitest'
import { barChart } from '../../src/modes/gh-triage/report/chart.js'
import { digestOf } from '../../src/modes/gh-triage/report/digest.js'
import { requireSoundDigest } from '../../src/modes/gh-triage/report/self-check.js'
import { summary } from '../../src/modes/gh-triage/report/wording.js'

const item = (number, days, labels = [], title = 'A title') => {
  const url = `https://github.com/acme/api/issues/${number}`
  return { number, title, kind: 'issue', url, labels, exempt: false, daysSinceUpdate: days, daysIdle: days }
}
const repoItems = [
  { repo: 'acme/api', url: '', items: [item(1, 7, ['bug']), item(2, 7.001, ['bug', '__proto__']), item(3, 90)] },
]

describe('the digest', () => {
  it('takes an item as stale only past the limit, and passes its own gate', () => {
    const digest = digestOf(repoItems, 7)
    expect(digest.stale.map(({ number }) => number)).toEqual([3, 2])
    expect(() => requireSoundDigest(digest, repoItems, 7)).not.toThrow()
  })

  it.each([
    ['shape-mismatch', (digest) => delete digest.by_label],
    ['shape-mismatch', (digest) => Object.assign(digest, { extra: 1 })],
    ['shape-mismatch', (digest) => Object.assign(digest.stale[0], { kind: 'pull' })],
    ['shape-mismatch', (digest) => Object.assign(digest.stale[0], { days_since_update: Number.NaN })],
    ['total-mismatch', (digest) => digest.total_open++],
    ['cluster-missing', (digest) => digest.by_label.bug++],
    ['cluster-missing', (digest) => Reflect.deleteProperty(digest.by_label, '__proto__')],
    ['not-stale', (digest) => Object.assign(digest.stale[1], { days_since_update: 7 })],
    ['stale-unsorted', (digest) => digest.stale.reverse()],
  ])('is withheld for %s (%#)', (fault, spoil) => {
    const digest = digestOf(repoItems, 7)
    spoil(digest)
    expect(() => requireSoundDigest(digest, repoItems, 7)).toThrow(fault)
  })
})

describe('the summary', () => {
  it('keeps labels from breaking out of a chart, and bars apart that would look alike', () => {
    const chart = barChart(['a"]\n%%{init}', 'a<init>', '`;#', '🐛 バグ'].map((name) => [name, 2]))
    expect(chart).toContain('\n  x-axis ["a init (2)", "·a init (2)", " (2)", "🐛 バグ (2)"]\n')
  })

  it('fits 1 MiB with every section, and says what it left out', () => {
    const many = Array.from({ length: 2000 }, (_, index) => {
      const repo = `${'o'.repeat(39)}/${'r'.repeat(90)}${index}`
      const labels = [1, 2, 3, 4, 5].map((n) => `${'語'.repeat(44)}${index}-${n}`)
      const url = `https://github.com/${repo}`
      return { repo, url, items: [{ ...item(1, 30, labels, '&'.repeat(256)), url: `${url}/issues/1` }] }
    })
    const settings = { staleDays: 7, exemptLabels: [] }
    const text = summary({ repoItems: many, digest: digestOf(many, 7), settings, errors: [] })
    expect(Buffer.byteLength(text)).toBeLessThan(1_000_000)
    expect(text.match(/[\d,]+ further [a-z ]+s/g)).toEqual([
      '1,001 further repos',
      '1,800 further stale items',
      '9,500 further labels',
    ])
  })
})
