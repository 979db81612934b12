# Every Monday, lists what has gone stale. It needs no model key.
#
# To post it to a chat, put a Slack-style incoming webhook in the secret CHAT_WEBHOOK_URL.
name: Weekly digest

on:
  schedule:
    - cron: "11 7 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  digest:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: weekly-digest
    permissions:
      issues: read
      pull-requests: read
    steps:
      - id: triage
        uses: aeonfun/feedback-action@v1
        with:
          mode: gh-triage
          stale-days: 14
          max-minutes: 10

      # The result output is empty when it is very long. The file is always whole.
      - name: List the stale pull requests
        env:
          RESULT_FILE: ${{ steps.triage.outputs.result-file }}
          STALE_COUNT: ${{ steps.triage.outputs.stale-count }}
          TOTAL_OPEN: ${{ steps.triage.outputs.total-open }}
        run: |
          echo "$STALE_COUNT of $TOTAL_OPEN open items are stale. The pull requests among them:"
          jq -r '.stale[] | select(.kind == "pr") | "\(.html_url) (\(.days_since_update | floor) days)"' "$RESULT_FILE"

      - name: Post to the chat
        if: steps.triage.outputs.notify == 'true'
        env:
          MESSAGE: ${{ steps.triage.outputs.message }}
          WEBHOOK_URL: ${{ secrets.CHAT_WEBHOOK_URL }}
        run: |
          [ -n "$WEBHOOK_URL" ] || exit 0
          jq -n '{ text: env.MESSAGE }' | curl -fsS -H 'Content-Type: application/json' --data-binary @- "$WEBHOOK_URL"
