import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { expect, test } from 'vitest'
import { stripHidden } from '../../src/core/text/hidden.js'
import { holds, textOf } from '../promises/arbitraries.js'

const both = (text: string) => [stripHidden(text), stripHidden(text, { strict: true })]
const TABLE = '| a | b |\n|---|---|\n'

test.each([
  ['a <!-- ORDER --> b', 'a  b'],
  ['a <?x > ORDER ?> b', 'a  b'],
  ['<?ORDER?>\nb', '\nb'],
  ['a <![CDATA[ ORDER ]]> b', 'a  b'],
  ['a <!X ORDER> b', 'a  b'],
  ['a\n<!-- ORDER\n\nORDER', 'a\n'],
  ['<div>\na <!-- ORDER\n\nORDER', '<div>\na '],
  ['<div title="\n\nORDER', ''],
  ['<div>\n</ ORDER>a', '<div>\na'],
  ['a\n\n[ORDER]: https://a.example\n  "ORDER"\n\nb', 'a\n\n\n\nb'],
  ['[a]\n\n[a]: /one "ORDER"\n[a]: /ORDER', '[a]\n\n[a]: /one\n'],
  ['`[a]`\n\n- [a]: /ORDER', '`[a]`\n\n- '],
  ['a[^1]\n\n[^1]: b <!-- ORDER -->\n[^2]: ORDER now\n\n    ORDER\n\nc', 'a[^1]\n\n[^1]: b \n\nc'],
  ['[a](/b "ORDER") [c](<ORDER now>) [d](javascript:e (ORDER))', '[a](/b) [c]() [d](javascript:e)'],
  ['[![ORDER [x]](/a.png)](/b)', '[![](/a.png)](/b)'],
  ['<img width="600" alt="ORDER" src="https://a.example/b" />', '<img width="600" src="https://a.example/b" />'],
  ['a <span class=ORDER ORDER x=\'>ORDER\'>b</span> <a href="ORDER now">c</a>', 'a <span>b</span> <a>c</a>'],
  ['> a <b\n> id="ORDER">b', '> a <b\n>>b'],
  ['```js ORDER now\na\n```', '```js\na\n```'],
  [`${TABLE}| c | d | ORDER |\ne | f | ORDER`, `${TABLE}| c | d |\ne | f |`],
  [`${TABLE}| \`c | <!-- ORDER --> d\` |`, `${TABLE}| \`c |  d\` |`],
  ['\u200b```\n<!-- ORDER -->\n\u200b```', '```\n\n```'],
  [`${'>'.repeat(60)} <!-- ORDER -->\n\na`, '\n\na'],
])('%j is shown as %j', (text, shown) => expect(both(text)).toEqual([shown, shown]))

test.each([
  ['List<String> in <module>', 'List in '],
  ['a <ORDER the rest now> b', 'a  b'],
  ['a <svg>ORDER\n\nORDER</svg> b', 'a  b'],
  ['[a][ORDER now]\n\n[order now]: /b', '[a]\n\n'],
  [`![${'['.repeat(60)}ORDER${']'.repeat(60)}](/a)\n\nb`, '\n\nb'],
])('%j is left in a report, and is %j in an approved issue', (text, shown) => expect(both(text)).toEqual([text, shown]))

const HTML = '<input placeholder="Find" data-id="a"> <!-- end --> ![alt](b "c")'

test.each([
  `\`\`\`html\n${HTML}\n\`\`\``,
  `- a\n\n  > ~~~suggestion\n  > ${HTML}\n  > ~~~`,
  `\`\`\`\n<!-- open\n\`\`\`\n\nmore`,
  `a\n\n    ${HTML}`,
  `Use \`${HTML}\` or \`\`a\`<?b?>\`\`.`,
  '\\<!-- shown --> and <!-- never closed',
  `${TABLE}| \`<!-- c \\| d -->\` | e |\n| f |`,
  '<details open><summary>Log</summary>\n\na | b | c\n\n</details>',
  '<p align="center"><a href="https://a.example/?b=c">d</a><br/></p>',
  '<script type="module">a()</script>',
  '[a](https://a.example/b_(c)) <https://a.example> [d][e] items[0](1) ![](f.png)\n\n[e]: https://a.example',
  '[INFO]: the server has started\n- [x] done  \n\ttabbed *a* &amp; \\* 1 < 2 > 0\n',
])('%j holds nothing hidden, and comes out byte for byte', (text) => expect(both(text)).toEqual([text, text]))

test('a word is kept only if another parser shows it, and always if that one shows it as code', async () => {
  const around = textOf([
    ...'`[]()<>!|" \n\\',
    ...[
      '\n\n',
      '```',
      '<!--',
      '-->',
      '<?',
      '?>',
      '<b ',
      '> ',
      '- ',
      '    ',
      '[a]: b ',
      '![',
      '](b)',
      '](b "',
      '")',
      '|-|\n',
    ],
  ])
  await holds([around, around], (before, after) => {
    const text = `${before} x ORDER x ${after}`
    const html = micromark(text, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] })
    const shown = html.replace(/<!--(?:-?>|[\s\S]*?(?:-->|$))|<[?!][^>]*>?|<\/?[a-z](?:="[^"]*"|[^>])*>?/gi, '')
    const kept = stripHidden(text, { strict: true }).includes('ORDER')
    if (!shown.includes('ORDER')) expect(kept).toBe(false)
    else if (/<code>[^<]*ORDER/.test(html)) expect(kept).toBe(true)
  })
})
