// Run after run in this process. The model's client, budget and pace are real. GitHub and the builder are not.
import { endsModelUse } from '../../src/agent/errors.js'
import { haltOnError } from '../../src/change/outcome.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { Backlog } from '../../src/modes/feedback-builder/backlog/backlog.js'
import { Builds } from '../../src/modes/feedback-builder/build/queue.js'
import { buildAndTriage } from '../../src/modes/feedback-builder/spend.js'
import { emptyState, stateSchema } from '../../src/modes/feedback-builder/state.js'
import { Rounds } from '../../src/modes/feedback-builder/triage/rounds.js'
import { Triage } from '../../src/modes/feedback-builder/triage/triage.js'
import { Attempts } from '../../src/record/attempts.js'
import { ended, modelWith } from '../agent/in-process.js'
import { call, inTurn, withUsage } from '../stand-ins/model/index.js'
import { byRole, reportsIn } from '../support/sample.js'
import { EVIDENCE } from './script.js'

const BUILD_USD = 2.72
let lastId = 0

/** Its title says what the scripted model makes of it: `real` is built, `noise` is vague, and the rest needs info. */
export const filed = (title: string, { agent = 'flooder', source = 'feed', count = 1 } = {}) => {
  const id = String(++lastId)
  const reporters = agent ? [agent] : []
  return { key: id, id, source, kind: 'bug', count, reporters, createdAt: lastId, text: { title: `${title} ${id}` } }
}

export const many = (length: number, make) => Array.from({ length }, (_, index) => make(index))

/** Every report is a cluster of its own, and a verdict costs about ten cents. */
export const script = byRole({
  group: (request) =>
    call('group', {
      clusters: reportsIn(request).map(({ report, title }) => ({
        slug: title,
        reports: [report],
        vague: title.startsWith('noise'),
      })),
    }),
  verdict(request) {
    const answer = (verdict, more = {}) =>
      withUsage(call('verdict', { verdict, note: 'So.', ...more }), { output_tokens: 10_000 })
    if (!reportsIn(request)[0].title.startsWith('real')) return answer('NEEDS-INFO')
    return inTurn(call('search', { pattern: 'slice' }), answer('BUILD', { evidence: EVIDENCE }))(request)
  },
})

function contextFor(model, built: string[]) {
  // With many matches, a search shows them without opening their files.
  const git = async (args) => (args.includes('slice') ? 'src/page.js\x002\x00slice\n'.repeat(30) : '')
  const checkout = { repo: 'acme/api', sha: 'abc', files: async () => [], git }
  const pipeline = {
    async preflight() {},
    openBase: async () => checkout,
    async propose({ work }) {
      const { budget } = model
      const cost = Math.min(BUILD_USD, budget.leftUsd)
      budget.spentUsd += cost
      return cost < BUILD_USD ? haltOnError(budget.exhausted()) : { stamp: work, body: {} }
    },
    publish: async ({ stamp }) => ({ kind: 'opened', pull: { number: built.push(stamp.name), state: 'open' } }),
  }
  return {
    ...{ model, pipeline, secrets: new Secrets(), checkouts: { async release() {} }, state: { async save() {} } },
    github: { graphql: async () => ({ repository: { issues: { nodes: [] }, pullRequests: { nodes: [] } } }) },
    log: { info() {}, group: (_, work) => work() },
  }
}

/** Each call of the result is a night on which the repos have these reports. What was built is no longer served. */
export function nights(play = script) {
  let saved = JSON.stringify(emptyState())
  const built: string[] = []
  return async (reportsByRepo: Record<string, ReturnType<typeof filed>[]>) => {
    const { model, requests } = modelWith(play)
    const context = contextFor(model, built)
    const state = stateSchema.parse(JSON.parse(saved))
    const attempts = new Attempts(state, {})
    const backlogs = Object.entries(reportsByRepo).map(([name, reports]) => {
      const open = reports.filter(({ text }) => !built.includes(text.title.replace(' ', '-')))
      return new Backlog({ repo: { name }, pulls: [] }, open, state, attempts, name, [])
    })
    const triages = backlogs.map((backlog) => new Triage(backlog, true, context))
    const builds = new Builds(backlogs, { maxPulls: 1, minWeight: 1 }, context)
    const thrown = await ended(buildAndTriage(builds, new Rounds(triages, context), context))
    const errors = triages.flatMap((triage) => triage.errors)
    const unexpected = thrown ?? errors.find((error) => !endsModelUse(error))
    if (unexpected) throw unexpected
    saved = JSON.stringify(state)
    const shownTo = (tool) =>
      requests.filter(({ tools, turn }) => tools.at(-1) === tool && turn === 1).flatMap(reportsIn)
    return {
      opened: builds.done.filter(({ outcome }) => outcome.kind === 'opened').length,
      spentUsd: model.budget.spentUsd,
      grouped: shownTo('group').map(({ id }) => id),
      judged: shownTo('verdict').map(({ id }) => id),
      untriaged: backlogs.reduce((total, { untriaged }) => total + untriaged.size, 0),
      errors,
    }
  }
}
