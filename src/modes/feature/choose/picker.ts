import type { Candidate, FeatureContext, SurveyedRepo } from '../work.js'

/** How a strategy that makes one pull request a run chooses its repo and its work. */
export interface Picker {
  /** A score, of which the highest wins, or why the repo is out. */
  rate(surveyed: SurveyedRepo, context: FeatureContext): Promise<number | string>
  /** A repo is left alone for this long after a pull request of ours, or after one of this kind. */
  rest: { days: number; kind?: string; reason: string }
  candidates(surveyed: SurveyedRepo, context: FeatureContext): Promise<Candidate[]>
}
