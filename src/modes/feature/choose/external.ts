import { improvement, pickedIssues } from './candidates.js'
import type { Picker } from './picker.js'

const REST_DAYS = 7

/** One enhancement to the repo that was pushed to last. */
export const external: Picker = {
  rate: async ({ pushedAt }) => pushedAt,
  rest: { days: REST_DAYS, reason: `It got a pull request from us in the last ${REST_DAYS} days.` },
  async candidates(surveyed, context) {
    return [
      ...(await pickedIssues(surveyed, context)),
      ...(context.target.fixIssues ? [] : [improvement(surveyed, context)]),
    ]
  },
}
