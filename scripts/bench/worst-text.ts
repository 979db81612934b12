import { tagged } from '../../src/agent/prompt-parts.js'
import { scriptsStartedBy } from '../../src/change/policy/check-scripts.js'
import { holdsSecret } from '../../src/change/policy/secret-scan.js'
import { withTemplate } from '../../src/change/publish/template.js'
import { redactShapes } from '../../src/core/secrets/redact.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { failingPart } from '../../src/core/text/failing-part.js'
import { stripHidden } from '../../src/core/text/hidden.js'
import { splitList } from '../../src/core/text/lists.js'
import * as md from '../../src/core/text/markdown.js'
import { Passages } from '../../src/core/text/passages.js'
import { slugify } from '../../src/core/text/text.js'
import { weakenedTests } from '../../src/proof/test-files.js'
import { commitMessage, conventionalTitle } from '../../src/record/commit-message.js'
import { stamp, stampOfPull } from '../../src/record/stamp.js'
import type { Row } from './frame.js'

const SIZE = 50_000
const GROWTH = 4
/** Linear time grows 4 times and quadratic time 16. */
const MAX_RATIO = 8
/** Quicker than this, the ratio is noise. */
const NOISE_MS = 25

const READERS = {
  redaction: redactShapes,
  'hidden text': (text) => stripHidden(`<b>${text}`, { strict: true }),
  'hidden HTML': (text) => stripHidden(`<div>${text}`),
  'private names': (text) => new Passages([text.slice(0, 2000)]).removeFrom(text),
  Markdown: (text) => md.table([md.text(text), md.prose(text), md.code(text)], []) + md.paragraphs(text),
  'cutting to fit': (text) => md.fit(`${text}\n${md.codeBlock(text)}`, text.length),
  'lists, slugs and markers': (text) => [splitList(text), slugify(text), stampOfPull(text)],
  'prompt sections': (text) => tagged('untrusted', text),
  'commit messages': (title) =>
    commitMessage(
      { title: conventionalTitle({ type: 'fix', title }), summary: title, caveats: [] },
      stamp({ mode: 'feature', name: 'a', keys: [] }, 'checks'),
    ),
  'test output and test files': (added) => [
    failingPart(added),
    weakenedTests([{ path: 'test/a.js', added, removed: '', deleted: false }]),
  ],
  'templates and scripts': (text) => [withTemplate([], text, []), scriptsStartedBy(text, text, [])],
  'the secret scan': (text) => holdsSecret(text, new Secrets()),
}

/** Each starts a match that never ends well: once before a long run of a filler, and over and over. */
const OPENINGS = [
  ...[
    '<',
    '<!--',
    '<a',
    '<?',
    '<![CDATA[',
    '<svg>',
    '[',
    '[^a]: ',
    '[a][',
    '[a]: b "',
    '> ',
    '- ',
    '*a ',
    'a|b\n-|-\n',
    '<a alt="',
    '![',
    '](',
    '](a "',
    '[a]:',
    '`',
    '```',
    '\\|',
    '\x1b[',
    '\x1b]',
    '\u200d',
    '#',
    '::',
  ],
  ...[
    'ghp_',
    'sk-ant-',
    'xoxb-',
    'SG.',
    'eyJ',
    '%20eyJ',
    '-----BEGIN PRIVATE KEY-----',
    'bearer ',
    'cookie: ',
    'token=',
    'a@',
  ],
  ...[
    'https://',
    'postgres://a:',
    'ops_ey',
    'it.',
    'skip:',
    'fixes ',
    'fix(',
    'node -',
    "thread '",
    '1',
    'a',
    ' ',
    '\n',
    '_',
  ],
]
const FILLERS = [' ', '\n', 'a', '1', 'a.', 'a-', '`', ';']
const SHAPES = OPENINGS.flatMap((opening) => [['', opening], ...FILLERS.map((filler) => [opening, filler])])

/** Processor time, which other work on the machine disturbs less than it does the clock. */
async function cost(read, [opening, filler]: string[], size: number, rounds = 1) {
  const text = `${opening}${filler.repeat(size / filler.length)}!\``
  const before = process.cpuUsage()
  for (let round = 0; round < rounds; round++) await read(text)
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000 / rounds
}

export async function* textRows(): AsyncGenerator<Row> {
  for (const [name, read] of Object.entries(READERS)) {
    const costs = []
    for (const shape of SHAPES) costs.push({ shape, ms: await cost(read, shape, SIZE) })
    const best = async (...job: [string[], number, number]) =>
      Math.min(await cost(read, ...job), await cost(read, ...job))
    let worst = { ms: 0, ratio: 0, shape: [] }
    for (const { shape } of costs.sort((a, b) => b.ms - a.ms).slice(0, 5)) {
      const ms = await best(shape, SIZE * GROWTH, 1)
      if (ms > worst.ms) worst = { ms, ratio: ms / (await best(shape, SIZE, GROWTH)), shape }
    }
    yield {
      measure: `Worst of ${SHAPES.length} texts of ${(SIZE * GROWTH) / 1000} kB: ${name}`,
      value: `${worst.ms.toFixed(0)} ms, ${worst.ratio.toFixed(1)}x a quarter, ${JSON.stringify(worst.shape.join(''))}`,
      target: { text: `at most ${MAX_RATIO}x`, met: worst.ms < NOISE_MS || worst.ratio <= MAX_RATIO },
    }
  }
}
