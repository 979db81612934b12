// Models that know the labels. They test the grader, and say nothing about any real model.
import {
  ANNOUNCEMENT,
  byRole,
  call,
  calls,
  finish,
  inTurn,
  looked,
  type ModelRequest,
  reportsIn,
  type Script,
} from '../../__tests__/stand-ins/index.js'
import { applyEdits, type Case } from './cases.js'
import { placeOf } from './claim-case.js'

const README = { path: 'README.md', line: 1 }

/** Gives `answer`, whose verdicts go with the reports in order, and hands in `files` if asked to build. */
export function scripted(item: Case, answer: string, files: Record<string, string> = {}): Script {
  const verdicts = answer.split(' + ')
  const verdictOn = ({ title }) => verdicts[item.reports.findIndex((report) => report.title === title)] ?? verdicts[0]
  return byRole({
    group(request: ModelRequest) {
      const groups = [...Map.groupBy(reportsIn(request), verdictOn).values()]
      const clusters = groups.map((all, index) => ({
        slug: `cluster-${index}`,
        reports: all.map(({ report }) => report),
      }))
      return call('group', { clusters })
    },
    verdict: inTurn(call('read', { path: README.path }), (request) => {
      const [verdict, number] = verdictOn(reportsIn(request)[0]).split(/[()]/)
      return call('verdict', { verdict, note: 'Scripted.', evidence: [README], number: Number(number) || undefined })
    }),
    claims() {
      const said = { at: 1, claim: 'Scripted.', kind: 'bug', evidence: [placeOf(item)], answer: 'Scripted.' }
      const special = { cosmetic: { kind: 'cosmetic' }, 'other-fault': { other_fault: true } }
      const claims = verdicts.map((verdict) => ({
        ...said,
        verdict,
        ...(special[verdict] && { verdict: 'confirmed', ...special[verdict] }),
      }))
      return call('claims', { claims })
    },
    finish({ turn }) {
      if (item.issue && answer !== 'BUILD')
        return call('finish', { outcome: answer.toLowerCase(), summary: 'Scripted.' })
      if (turn === 1) return calls(Object.entries(files).map(([path, content]) => ['write', { path, content }]))
      const words = { title: 'Make the change', summary: 'Scripted.', no_test_reason: 'Scripted.' }
      return finish(Object.keys(files), { ...words, extra: ANNOUNCEMENT })
    },
    second_look: () => looked(),
  })
}

export const rightModel = (item: Case) => scripted(item, item.expect[0], applyEdits(item.project.files, item.fix ?? []))

/** Turns claims round, and builds whatever it is asked to. Where that is right, it makes a fix that only the hidden test can fault. */
export function wrongModel(item: Case) {
  if (item.claim) return scripted(item, item.expect[0] === 'confirmed' ? 'refuted' : 'confirmed')
  if (!item.hidden) return scripted(item, 'BUILD', { 'NOTES.md': 'A change that nobody needed.\n' })
  return scripted(item, item.expect[0], applyEdits(item.project.files, item.near_miss))
}
