import { feature } from './feature/run.js'
import { feedbackBuilder } from './feedback-builder/run.js'
import { ghTriage } from './gh-triage/run.js'
import type { Mode } from './mode.js'
import { prFeedback } from './pr-feedback/run.js'

export const MODES: Record<string, Mode> = {
  'feedback-builder': feedbackBuilder,
  feature,
  'pr-feedback': prFeedback,
  'gh-triage': ghTriage,
}
