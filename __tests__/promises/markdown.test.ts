import * as fc from 'fast-check'
import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { expect, test } from 'vitest'
import { redactShapes } from '../../src/core/secrets/redact.js'
import { stripInvisible } from '../../src/core/text/hidden.js'
import * as md from '../../src/core/text/markdown.js'
import { oneLine } from '../../src/core/text/text.js'
import { DUMMY_TOKENS, holds, hostileText, LIVE_TRIGGER } from './arbitraries.js'

const syntax = { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] }
const render = (markdown) => micromark(markdown, syntax)
const tagsIn = (html) => [...html.matchAll(/<([^\s>/]+)/g)].map(([, name]) => name)
const outsideCode = (html) => html.replace(/<code.*?<\/code>/gs, '\0')
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' }
const shown = (html) => oneLine(html.replace(/<[^>]*>|\u200b/g, '').replace(/&\w+;/g, (entity) => ENTITIES[entity]))
const expected = (text) => redactShapes(oneLine(stripInvisible(text)))

/** Where our own Markdown puts outside text, and the elements that it is then made of. */
const PLACES = [
  [(inline) => inline, ['p']],
  [(inline) => md.bullets([inline]), ['ul', 'li']],
  [(inline) => `> ${inline}`, ['blockquote', 'p']],
  [(inline) => md.link(inline, 'https://ours.example'), ['p', 'a']],
  [(inline) => inline + md.link('', 'https://ours.example'), ['p', 'a']],
  [(inline) => md.table([inline, ''], []), ['table', 'thead', 'tr', 'th', 'th']],
]
const STYLES = { text: md.text, prose: md.prose, code: md.code, codeBlock: md.codeBlock }
const visible = hostileText.filter((text) => expected(text) !== '')

test.each(['text', 'prose', 'code'])('%s shows what was written, and nothing in it comes alive', async (style) => {
  await holds([visible, fc.constantFrom(...PLACES)], (text, [place, elements]) => {
    const markdown = place(STYLES[style](text))
    const html = render(markdown)
    const comparable = (words) => (style === 'prose' ? words.replace(/[` ]/g, '') : words)
    expect(tagsIn(style === 'text' ? html : outsideCode(html))).toEqual(elements)
    expect(outsideCode(html).replace(/<[^>]*>/g, '')).not.toMatch(LIVE_TRIGGER)
    expect(comparable(shown(html))).toBe(comparable(expected(text)))
    expect(markdown).not.toMatch(/<!--|^\s*::|##\[/m)
  })
})

test('a document that is cut to fit is within the limit, and still has nothing alive or left open', async () => {
  const block = fc.tuple(
    hostileText,
    fc.constantFrom(
      md.paragraphs,
      md.code,
      md.codeBlock,
      (text) => md.details('Output', md.codeBlock(`${text}\n${text}\n${text}`)),
      (text) => md.table(['a', 'b'], [[md.code(text), md.prose(text)]]),
    ),
  )
  const ours = ['p', 'pre', 'details', 'summary', 'table', 'thead', 'tbody', 'tr', 'th', 'td', 'em']
  await holds([fc.array(block, { minLength: 5 }), fc.integer({ min: 200, max: 700 })], (parts, limit) => {
    const fitted = md.fit(md.blocks(parts.map(([text, style]) => style(text))), limit)
    const html = outsideCode(render(`${fitted}\n\nafter`))
    expect(Buffer.byteLength(fitted)).toBeLessThanOrEqual(limit)
    expect(tagsIn(html).filter((name) => !ours.includes(name))).toEqual([])
    expect(html).not.toMatch(LIVE_TRIGGER)
    expect(html.split('<details>').length).toBe(html.split('</details>').length)
    expect(html).toMatch(/<p>after<\/p>$/)
  })
})

test.each(['text', 'prose', 'code', 'codeBlock'])('%s redacts before it escapes', (style) => {
  const text = `ops@corp.example https://app:s3cret@db ${DUMMY_TOKENS.github}(a.example) password: \`hunter22\``
  const html = render(STYLES[style](text))
  expect(shown(html)).not.toMatch(/corp|s3cret|Dummy|hunter/)
  expect(tagsIn(html)).not.toContain('a')
})

test('an address stays one link to the same place', async () => {
  await holds([hostileText.map(stripInvisible)], (path) => {
    expect(tagsIn(render(md.table([md.link('a', `https://ours.example/${path}`)], []))).slice(3)).toEqual(['th', 'a'])
  })
  expect(md.link('a', 'https://ours.example/a\u00a0(b)')).toBe('[a](https://ours.example/a%C2%A0%28b%29)')
})
