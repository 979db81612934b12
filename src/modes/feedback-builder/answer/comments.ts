import { z } from 'zod'
import { type Failure, failure } from '../../../core/errors.js'
import * as md from '../../../core/text/markdown.js'
import { digest } from '../../../core/text/text.js'
import { keepComment, keptComment, readDiscussion } from '../../../github/issues/comments.js'
import { marker, readMarker } from '../../../record/markers.js'
import type { Context } from '../../mode.js'
import { type Backlog, byPriority, type Cluster, judgedReports, verdictOf } from '../backlog/backlog.js'
import { WITHHELD } from '../backlog/notes.js'
import { reasoning } from '../build/request.js'
import { MODE } from '../names.js'
import { fingerprint, type Report } from '../sources/reports.js'

const MAX_COMMENTS = 10
const ASK_AGAIN = 'If that is wrong, say why here and it will be looked at again.'

interface Answer {
  markdown: string
  /** Whether it is worth a new comment. If not, it only replaces an earlier answer of ours. */
  opens: boolean
}

export interface Commented {
  written: number
  errors: Failure[]
}

/** Keeps our one comment on each issue that has an answer. It closes nothing. */
export async function commentOnIssues(backlogs: Backlog[], context: Context): Promise<Commented> {
  const done: Commented = { written: 0, errors: [] }
  for (const backlog of backlogs) {
    try {
      for (const cluster of backlog.clusters.toSorted(byPriority)) {
        for (const report of cluster.reports) {
          if (done.written === MAX_COMMENTS || context.signal.aborted) return done
          if (await tell(report, cluster, backlog, context)) done.written++
        }
      }
    } catch (error) {
      // The repo's other comments would fail in the same way. The next run writes them.
      done.errors.push(failure(backlog.history.repo.name, error))
    }
  }
  return done
}

/** True if it wrote. */
async function tell(report: Report, cluster: Cluster, backlog: Backlog, context: Context): Promise<boolean> {
  const { github, secrets } = context
  const answer = report.issue?.thread && answerFor(report, cluster, backlog)
  if (!answer || !report.issue?.thread) return false
  const { number, thread } = report.issue
  const item = { repo: backlog.history.repo.name, number }
  const mayBeOlder = !thread.ours && thread.more && answer.opens
  const known = mayBeOlder ? keptComment(await readDiscussion(github, item), MODE) : thread.ours
  // The comment is rewritten only if the verdict changed. After a lost cache the same verdict comes in other words.
  const { record, pull } = cluster
  const about = digest(fingerprint(report), verdictOf(cluster), `${record.restsOn} ${pull?.number}`)
  if (known ? readMarker(known.body, 'answer', z.string()) === about : !answer.opens) return false
  const markdown = secrets.redact(md.blocks([answer.markdown, '<sub>An automated answer, from feedback-action.</sub>']))
  await keepComment(github, item, { name: MODE, markdown, hidden: marker('answer', about), known })
  context.log.info(`Commented on ${item.repo}#${number}.`)
  return true
}

function answerFor(report: Report, cluster: Cluster, backlog: Backlog): Answer | undefined {
  const { record, pull } = cluster
  const verdict = verdictOf(cluster)
  if (pull && verdict !== 'DECLINED') {
    // GitHub itself shows a pull request on the issues that it closes.
    const joinedLater = backlog.history.pulls.some(
      ({ number, stamp }) => number === pull.number && !stamp.keys.includes(report.key),
    )
    return { markdown: `**${md.link(`#${pull.number}`, pull.url)} should cover this.**`, opens: joinedLater }
  }
  if (verdict === 'UNSAFE' || cluster.due || record.noVerdict || !judgedReports(cluster).includes(report)) return
  // The question was asked with a private report in view, and without it there is nothing to say.
  if (verdict === 'NEEDS-INFO' && record.note === WITHHELD) return
  const why = reasoning(cluster, backlog.history.repo)
  const parts = {
    'ALREADY-DONE': ['**This seems to be done already.**', why, ASK_AGAIN],
    DUPLICATE: ['**This seems to be a duplicate.**', why, ASK_AGAIN],
    'NEEDS-INFO': ['**More is needed to act on this.**', why, 'Answer here and it will be looked at again.'],
  }[verdict as string]
  if (parts) return { markdown: md.blocks(parts), opens: true }
  return { markdown: 'This was looked at again, and nothing more is needed from you.', opens: false }
}
