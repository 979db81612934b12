name: feedback-action
description: Turns agents' bug reports, issues and review comments into pull requests that carry proof, and lists what has gone stale.
author: aeonfun
branding:
  icon: git-pull-request
  color: purple

inputs:
  mode:
    description: One of `feedback-builder`, `feature`, `pr-feedback` or `gh-triage`.
    required: true
  github-token:
    description: The workflow token, an App token or a personal access token.
    default: ${{ github.token }}
  dry-run:
    description: Judge and report, but write nothing to GitHub and save no state.
    default: "false"
  repos:
    description: For `gh-triage` and `feature`. Repos, or `owner/*` for all but the archived ones. ` - text` after a repo describes it. Defaults to this repo.
  allowed-bots:
    description: Bots that may trigger a run and be answered. `name[bot]` is an App, and a plain name a machine user. Defaults to the well-known review Apps.
  comment:
    description: Keep one comment, edited in place. `pr-feedback` puts its report there, and `feedback-builder` its answer to an issue.
    default: "false"

  # Model
  anthropic-api-key:
    description: An Anthropic API key. `gh-triage` needs none. `ANTHROPIC_BASE_URL` and the SDK's other variables apply.
  provider:
    description: "`anthropic`, `bedrock`, `vertex` or `foundry`, each with the usual variables of its SDK."
    default: anthropic
  federation-rule-id:
    description: With `organization-id`, signs in to Anthropic with the workflow's OIDC token instead of a key.
  organization-id:
    description: The Anthropic organisation for keyless sign-in.
  model:
    description: The model id, as the provider spells it.
    default: claude-sonnet-5-6
  effort:
    description: "`low`, `medium`, `high`, `xhigh` or `max`. Defaults to the model's own."
  max-cost-usd:
    description: The most that a run may spend, checked before each call. An unknown model is priced as the dearest known.
    default: "5"
  max-minutes:
    description: After this long the run stops in order and reports what it has.
    default: "45"
  instructions:
    description: Your guidance for the model, such as priorities, scope and voice. In `feedback-builder` it can overrule a verdict.

  # Building
  setup-command:
    description: Installs the repo's packages, with the network. Detected at the base commit by default. `none` turns it off.
  check-command:
    description: Runs the repo's checks. Detected at the base commit by default. `none` turns it off.
  test-report:
    description: Globs, one a line, of JUnit files that the checks write. Only for a test runner that is not recognised.
  allowed-paths:
    description: Globs, one a line. A change may touch only these. Defaults to all paths.
  protected-paths:
    description: Globs, one a line, added to the paths that no change may touch. `!glob` lifts a protection, but never for workflows.
  sandbox:
    description: "`offline`, `online` to give the checks the network, or `off` for runners that have no sandbox."
    default: offline
  sandbox-env:
    description: Names of environment variables to let into the sandbox.
  sandbox-paths:
    description: Folders to let into the sandbox, read-only.
  base-branch:
    description: The branch that new pull requests target. Defaults to the repo's default branch.
  draft:
    description: Open pull requests as drafts.
    default: "false"
  labels:
    description: More labels for new pull requests.
  reviewers:
    description: Logins or `org/team` names to ask for a review.
  signoff:
    description: "`true` ends each commit with a `Signed-off-by` line for its author. `Name <address>` signs off as that person."
    default: "false"
  correlation-id:
    description: Written into each pull request body as `<!-- aeon-dispatch:ID -->`.

  # feedback-builder
  feedback-sources:
    description: Lines of `<source> [-> owner/repo]`. A source is `issues`, `issues:<label>`, the URL of an endpoint or of Sentry's issue list, or a JSON, JSON Lines or CSV file. The repo defaults to this one.
  feedback-token:
    description: A bearer token for the sources, or lines of `<host> <token>`.
  max-prs:
    description: How many pull requests a run may open, from 1 to 3.
    default: "1"
  min-weight:
    description: The least weight (report counts plus distinct reporters) that a cluster needs to be built.
    default: "1"

  # feature
  target:
    description: What to build. Defaults to `watched`, or on an issue event to the issue that got `issue-label`.
  issue-label:
    description: The label that marks an issue to be built.
    default: ai-build
  ideas:
    description: "Planned features, one a line, each optionally starting with `owner/repo: `."
  stale-models:
    description: Lines of `old -> new` model names, for the audit of a dormant repo.
  review:
    description: The findings and receipt that a `repair:` works from, as in the `review` output.

  # pr-feedback
  pull-request:
    description: A number or URL. Defaults to the event's pull request, or else the branch's.
  select:
    description: "`confirmed`, `all`, `all P1`, or row ids. It marks rows and authorises nothing."
  respond:
    description: Act on the selected rows, with one commit, replies and resolved threads.
    default: "false"
  fail-on:
    description: Fail the step on rows of this priority or higher. `never`, `P1` or `P2`.
    default: never
  data-command:
    description: A command that runs the SQL on its stdin against a read-only copy of your data, and prints the row.

  # gh-triage
  stale-days:
    description: An item is stale after this many days without an update.
    default: "7"
  exempt-labels:
    description: Items with any of these labels are never stale.
  ignore-bot-activity:
    description: Measure staleness from the last activity by a person.
    default: "false"

outputs:
  status:
    description: "`ok`, `skipped` (nothing to do), `partial` (warnings, and the step passes) or `failed` (the step fails)."
  code:
    description: The mode's exit code, or `ERROR` where none fits.
  result:
    description: The mode's result as JSON. Past 120,000 bytes it first loses its `reports`, and is then empty. `result-file` always has it whole.
  result-file:
    description: The path of a file that holds the whole result.
  errors:
    description: A JSON array of `{ target, message }`.
  pr-url:
    description: The URL of the first pull request opened or updated.
  pr-number:
    description: The number of that pull request.
  patch-file:
    description: The path of the patch, which is written before publishing.
  transcript-file:
    description: The path of a JSON Lines file of every conversation with the model, redacted. Empty if the model was not asked.
  notify:
    description: "`true` when the run has something that a person should hear about."
  message:
    description: A message that is ready for a chat step.
  cost-usd:
    description: An estimate of what the model cost.
  total-open:
    description: From `gh-triage`, how many issues and pull requests are open.
  stale-count:
    description: From `gh-triage`, how many of them are stale.
  p1-count:
    description: From `pr-feedback`, how many rows are blocking.
  review:
    description: From `pr-feedback`, the selected fixes, in the form that a `repair:` takes.

runs:
  using: node24
  main: dist/index.js
