import { uniqueBy } from '../../core/collections.js'
import { failingPart } from '../../core/text/failing-part.js'
import * as md from '../../core/text/markdown.js'
import { count } from '../../core/text/text.js'
import { PROOF_MEANINGS, type Proof } from '../../record/stamp.js'
import type { Body } from '../proposal.js'
import { expectationsCaveat } from '../proposal.js'

type Shown = NonNullable<Body['evidence']>

const FAILURES_SHOWN = 3
const NAMES_SHOWN = 20

/** The warning about rewritten tests. It goes at the very top, as a change that rewrites a test can always pass it. */
export function changedExpectations(tests: Shown['tests'] = []): string | undefined {
  if (tests.length === 0) return undefined
  const which = tests.length === 1 ? 'an existing test expects' : `${tests.length} existing tests expect`
  return md.blocks([
    `> [!WARNING]\n> **This changes what ${which}.** The old version fails on the new code, as shown here. Check that the new behaviour is wanted.`,
    withFailures(tests),
  ])
}

/** It starts with `**Proof: …**`. */
export function verification(proof: Proof, body: Body): string {
  const { evidence, check, failingOutput } = body
  const caveats = body.caveats.filter((caveat) => caveat !== expectationsCaveat(evidence))
  return md.blocks([
    evidence?.tests.length ? redGreen(evidence) : `**Proof: ${proof}.** The action found that ${PROOF_MEANINGS[proof]}`,
    caveats.length > 0 && `> [!WARNING]\n${caveats.map((caveat) => `> ${md.prose(caveat)}`).join('\n>\n')}`,
    evidence?.unneeded && unneededLines(evidence.unneeded),
    check &&
      `Checks: ${md.code(check)}${evidence?.passing ? `, in which ${count(evidence.passing, 'test passes', 'tests pass')}.` : ''}`,
    named('Red before this change, and still red:', evidence?.redBefore),
    named('Failed once, and passed when run again:', evidence?.flaky),
    failingOutput && md.details('How the checks fail', md.codeBlock(failingPart(failingOutput))),
  ])
}

function redGreen({ tests, missingName, seeItFail = '' }: Shown): string {
  const these = tests.length === 1 ? 'this test' : 'these tests'
  return md.blocks([
    `**Proof: red-green.** The action saw ${these} fail twice without the change, and pass twice with it. Every test that passed before still does.`,
    missingName &&
      'Without the change, what the test calls does not exist yet. That is the only failure that was seen.',
    withFailures(tests),
    'To see it fail, check out this branch and run:',
    md.codeBlock(seeItFail, 'sh'),
  ])
}

function withFailures(tests: Shown['tests']): string {
  const title = ({ name, file }: Shown['tests'][number]): string =>
    `${md.code(name)}${file && file !== name ? ` in ${md.code(file)}` : ''}`
  const explained = uniqueBy(tests, ({ failure }) => failure).slice(0, FAILURES_SHOWN)
  return md.blocks([
    ...explained.map((test) => md.blocks([title(test), test.failure && md.codeBlock(test.failure)])),
    md.bullets(tests.filter((test) => !explained.includes(test)).map(title)),
  ])
}

function unneededLines({ hunks, untried }: NonNullable<Shown['unneeded']>): string {
  const places = hunks.map(({ path, from, lines }) => {
    if (lines === 0) return `${md.code(`${path}:${from}`)} (nothing added)`
    return md.code(`${path}:${from}${lines > 1 ? `-${from + lines - 1}` : ''}`)
  })
  return md.blocks([
    hunks.length > 0 && '**Read these lines with care.** Each was undone in turn, and the new tests did not notice:',
    md.bullets(places),
    untried > 0 && `There was no time to try the tests without ${count(untried, 'more hunk')}.`,
  ])
}

function named(heading: string, names: string[] = []): string | false {
  const more = names.length > NAMES_SHOWN ? [`and ${names.length - NAMES_SHOWN} more`] : []
  return names.length > 0 && md.blocks([heading, md.bullets([...names.slice(0, NAMES_SHOWN).map(md.code), ...more])])
}
