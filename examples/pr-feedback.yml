# After each push and each review, judges the open review claims and keeps the table in one comment.
#
# Needs the secret ANTHROPIC_API_KEY. A fork's run has no secrets and cannot write, so its table goes to the job summary
# with the review claims unjudged. pr-feedback-after-ci.yml can judge those.
# Use one token in all your pr-feedback workflows, as each token keeps a report comment of its own.
name: PR feedback

on:
  pull_request:
  pull_request_review:
    types: [submitted]

permissions: {}

jobs:
  judge:
    name: pr-feedback # a job of this name is not counted among the pull request's checks
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # Runs for one pull request take turns, so that two do not pay for the same verdicts.
    concurrency: pr-feedback-${{ github.event.pull_request.number }}
    permissions:
      contents: read # the code
      pull-requests: write # the comment, which also keeps the verdicts for the next run
      checks: read # check runs
      statuses: read # commit statuses
      actions: read # the logs of failed jobs
    steps:
      - id: feedback
        uses: aeonfun/feedback-action@v1
        with:
          mode: pr-feedback
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          comment: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
          max-cost-usd: 2
          max-minutes: 15

      # To fail the job as well, set "fail-on: P1" above.
      - name: Say what blocks the merge
        if: steps.feedback.outputs.p1-count > 0
        env:
          P1_COUNT: ${{ steps.feedback.outputs.p1-count }}
        run: echo "::notice::$P1_COUNT blocking. See the job summary."
