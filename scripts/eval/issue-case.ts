import { approvedIssue, issueEvent, type Run, type World } from '../../__tests__/stand-ins/index.js'
import type { Case } from './cases.js'

/** A change that fails the checks was still meant as a build. */
const ANSWERS = {
  opened: 'BUILD',
  'checks-failed': 'BUILD',
  refused: 'BUILD',
  'needs-info': 'NEEDS-INFO',
  'not-reproduced': 'NEEDS-INFO',
  'nothing-to-do': 'NOTHING-TO-DO',
}

/** How a labelled issue is put to feature, and what is read from the run. */
export const issueCase = {
  stage({ project, issue }: Case, world: World) {
    return {
      ...issueEvent(approvedIssue(world.repo, issue)),
      inputs: { mode: 'feature', 'setup-command': 'none', 'check-command': project.toolchain.check },
    }
  },

  verdicts: ({ result }: Run): string[] => result.repos.map(({ outcome }) => ANSWERS[outcome] ?? outcome),

  faults: ({ result, errors }: Run): string[] =>
    result.repos[0]?.outcome in ANSWERS ? [] : errors.map(({ message }) => message),
}
