import type { Candidate, FeatureContext, SurveyedRepo } from '../work.js'

/** How a strategy that makes one pull request a run chooses its repo and its work. */
export interface Picker {
  /** The repo's score, where the highest is tried first. A string says why the repo is passed over. */
  rate(surveyed: SurveyedRepo, context: FeatureContext): Promise<number | string>
  /** A repo is left alone for this long after a pull request of ours, or after one of this kind. */
  rest: { days: number; kind?: string; reason: string }
  candidates(surveyed: SurveyedRepo, context: FeatureContext): Promise<Candidate[]>
}
