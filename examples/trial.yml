name: Feedback trial
on: workflow_dispatch
permissions: {}
jobs:
  trial:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: feedback-trial
    permissions: { contents: read, issues: read, pull-requests: read }
    steps:
      - uses: aeonfun/feedback-action@v1
        with:
          mode: feedback-builder
          feedback-sources: issues
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          dry-run: true
          max-cost-usd: 1
          max-minutes: 10
