// All that scripts/ may import from the tests. Scripts run outside vitest, so nothing here may load it.

export { ANNOUNCEMENT, approvedIssue, fix } from '../feature/script.js'
export { groupByTopic, judging as judgingReports, model as feedbackModel, report } from '../feedback-builder/script.js'
export { addBacklog } from '../gh-triage/backlog.js'
export {
  addPull,
  BOT,
  BUG,
  claimsCall,
  FALSE_ALARM,
  judging as judgingClaims,
  NO_CACHE,
  reviewOptions,
  subjectOf,
} from '../pr-feedback/scene.js'
export { filesIn } from '../support/folder.js'
export { eventFor, issueEvent } from '../support/issue-event.js'
export { liveModelEnv } from '../support/live-model.js'
export {
  byRole,
  FIX,
  finish,
  fixTheBug,
  INSTANT_COMMANDS,
  looked,
  NEW_TEST,
  QUICK_COMMANDS,
  reportsIn,
  SAMPLE_FILES,
} from '../support/sample.js'
export { type Run, startWorld, type World, type WorldOptions } from '../support/world.js'
export { startFeed } from './feed.js'
export { serve } from './loopback.js'
export { call, calls, inTurn, type ModelRequest, relay, type Script, say } from './model/index.js'
export { describeRequest } from './model/request.js'
export { respond } from './model/response.js'
export { writeFiles } from './runner-folders.js'
