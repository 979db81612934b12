# nightly.yml with a GitHub App's token. CI then starts by itself on each pull request, and no repo setting is needed.
#
# Install an App that may write contents and pull requests and read issues. Needs the variables APP_CLIENT_ID and
# FEEDBACK_URL, and the secrets APP_PRIVATE_KEY, ANTHROPIC_API_KEY and, if the endpoint wants one, FEEDBACK_TOKEN.
# For another example, copy the first step and the github-token line, and ask for the permissions that its job lists.
name: Nightly feedback as an App

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 50 # the token lasts an hour, so keep max-minutes under that
    concurrency: feedback-builder
    permissions: {}
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - id: app
        uses: actions/create-github-app-token@v3.4.0
        with:
          client-id: ${{ vars.APP_CLIENT_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          permission-contents: write
          permission-pull-requests: write
          permission-issues: read
          # To repair red checks, give the App these too and ask for them here: checks, statuses and actions, all read.

      - uses: aeonfun/feedback-action@v1
        with:
          mode: feedback-builder
          github-token: ${{ steps.app.outputs.token }}
          feedback-sources: ${{ vars.FEEDBACK_URL }}
          feedback-token: ${{ secrets.FEEDBACK_TOKEN }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
