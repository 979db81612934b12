import * as core from '@actions/core'
import type { Log } from '../core/log.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { stripInvisible } from '../core/text/hidden.js'
import { defuseCommands } from '../core/text/inert.js'
import { clip, oneLine } from '../core/text/text.js'

const ANNOTATION_LIMIT = 4000
const ANNOTATORS = { error: core.error, warning: core.warning, notice: core.notice }

export function createLog(secrets: Secrets): Log {
  const safe = (text: string): string => defuseCommands(secrets.redact(stripInvisible(text)))
  let inGroup = false
  return {
    info: (text) => core.info(safe(text)),
    warning: (text) => core.warning(clip(safe(text), ANNOTATION_LIMIT)),
    annotate: ({ level, title, message, file, line }) =>
      ANNOTATORS[level](clip(safe(message), ANNOTATION_LIMIT), { title: safe(title), file, startLine: line }),
    async group(title, work) {
      // The runner cannot nest groups, so an inner one becomes a plain line.
      if (inGroup) {
        core.info(safe(title))
        return work()
      }
      inGroup = true
      return core.group(safe(oneLine(title)), work).finally(() => {
        inGroup = false
      })
    },
  }
}
