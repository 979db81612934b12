# Every night, triages what was reported and opens one pull request for the best of it.
#
# Needs the variable FEEDBACK_URL, the secret ANTHROPIC_API_KEY, the secret FEEDBACK_TOKEN if the endpoint wants one,
# and "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General.
# With the secret OUTCOMES_TOKEN, the last step tells the endpoint what became of each report, as examples/service takes it.
# CI on these pull requests waits for a maintainer's approval. With app-token.yml it starts by itself.
name: Nightly feedback

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 50 # above max-minutes, so that the action stops first and reports
    concurrency: feedback-builder
    permissions:
      contents: write # the branch
      pull-requests: write # the pull request and its label
      issues: read # the search for duplicates
      checks: read # red check runs on its open pull requests
      statuses: read # red commit statuses
      actions: read # the logs of failed jobs
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - id: feedback
        uses: aeonfun/feedback-action@v1
        with:
          mode: feedback-builder
          feedback-sources: ${{ vars.FEEDBACK_URL }}
          feedback-token: ${{ secrets.FEEDBACK_TOKEN }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}

      - name: Pass on the news
        if: ${{ !cancelled() && steps.feedback.outputs.notify == 'true' }}
        env:
          MESSAGE: ${{ steps.feedback.outputs.message }}
        run: printf '%s\n' "$MESSAGE" # weekly-digest.yml shows how to post it to a chat

      - name: Tell the endpoint
        env:
          URL: ${{ vars.FEEDBACK_URL }}
          TOKEN: ${{ secrets.OUTCOMES_TOKEN }}
          RESULT: ${{ steps.feedback.outputs.result-file }}
        run: |
          if [ -n "$TOKEN" ]; then
            curl -sS --fail -H "Authorization: Bearer $TOKEN" -H 'Content-Type: application/json' --data-binary "@$RESULT" "${URL%%\?*}/outcomes"
          fi
