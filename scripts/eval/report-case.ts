import type { Run, World } from '../../__tests__/stand-ins/index.js'
import type { Case } from './cases.js'

const FEED = 'reports.json'

/** How a case of reports is put to feedback-builder, and what is read from the run. */
export const reportCase = {
  stage({ project, reports }: Case, world: World) {
    for (const issue of project.issues) world.repo.addIssue(issue)
    const feed = reports.map((report, index) => ({ id: index + 1, agent: `agent-${index + 1}`, ...report }))
    return {
      inputs: {
        mode: 'feedback-builder',
        'feedback-sources': FEED,
        'setup-command': 'none',
        'check-command': project.toolchain.check,
      },
      workspaceFiles: { [FEED]: JSON.stringify(feed) },
    }
  },

  /** One verdict for each cluster. A duplicate names its issue, and an unsafe report its id. */
  verdicts({ result, summary }: Run): string[] {
    const named = ({ verdict, slug }) => {
      if (verdict !== 'DUPLICATE') return verdict
      const row = summary.split('\n').find((line) => line.includes(slug) && line.includes(verdict))
      return `DUPLICATE(${/\/issues\/(\d+)/.exec(row)?.[1]})`
    }
    return [
      ...result.clusters.filter(({ verdict }) => verdict !== 'UNSAFE').map(named),
      ...result.unsafe.map(({ id }) => `UNSAFE(${id})`),
    ]
  },

  /** A change that the action turned down is the model's failure, not the run's. One cut short by the cap is not. */
  faults({ result, errors }: Run): string[] {
    const wasTurnedDown = (message: string) =>
      !message.includes('max-cost-usd') &&
      result.clusters.some(({ note }) => note.startsWith(`build-failed: ${message.slice(0, 40)}`))
    return errors.map(({ message }) => message).filter((message) => !wasTurnedDown(message))
  },
}
