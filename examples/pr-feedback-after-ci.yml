# When CI ends, ranks its failures beside the review claims. This event has the secrets even for a fork.
#
# Needs the secret ANTHROPIC_API_KEY, and this file on the default branch.
# Someone without write access cannot make it spend or write: after their push, the job summary has the checks and the
# unjudged claims. To judge that pull request and comment on it, run this workflow by hand with its number.
# Use one token in all your pr-feedback workflows, as each token keeps a report comment of its own.
name: PR feedback after CI

on:
  # Safe only because no step checks out or runs the pull request's code. Do not add one that does.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [CI] # the name of your CI workflow
    types: [completed]
  workflow_dispatch:
    inputs:
      pull-request:
        description: The pull request's number
        required: true

permissions: {}

jobs:
  judge:
    name: pr-feedback # a job of this name is not counted among the pull request's checks
    if: github.event_name == 'workflow_dispatch' || github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # The event does not give the number of a fork's pull request, so there the commit stands for it.
    concurrency: pr-feedback-${{ inputs.pull-request || github.event.workflow_run.pull_requests[0].number || github.event.workflow_run.head_sha }}
    permissions:
      contents: read # the code
      pull-requests: write # the comment, which also keeps the verdicts, as this event cannot save the cache
      checks: read # check runs
      statuses: read # commit statuses
      actions: read # the logs of failed jobs
    steps:
      - uses: aeonfun/feedback-action@v1
        with:
          mode: pr-feedback
          pull-request: ${{ inputs.pull-request }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          comment: true
          max-cost-usd: 2
          max-minutes: 15
