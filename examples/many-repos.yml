# Twice a week, one enhancement for each of many repos, each on a runner and a budget of its own.
# State is kept by mode, target and repo, so no job sees another's. Run it from a private repo if any of them is private.
#
# Install an App on those repos that may write contents, pull requests and issues. Needs the variable APP_CLIENT_ID, and
# the secrets APP_PRIVATE_KEY and ANTHROPIC_API_KEY.
name: Improve many repos

on:
  schedule:
    - cron: "41 4 * * 2,5" # a cache entry that goes unread for seven days is dropped
  workflow_dispatch:

permissions: {}

jobs:
  build:
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        repo: [api, web] # yours, under this repo's owner
    runs-on: ubuntu-latest
    timeout-minutes: 50 # the token lasts an hour, so keep max-minutes under that
    concurrency: feature-${{ matrix.repo }}
    permissions: {}
    steps:
      # No checkout is needed. If the runner lacks a toolchain, add its setup action here.
      - id: app
        uses: actions/create-github-app-token@v3.4.0
        with:
          client-id: ${{ vars.APP_CLIENT_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          owner: ${{ github.repository_owner }}
          repositories: ${{ matrix.repo }}
          permission-contents: write
          permission-pull-requests: write
          permission-issues: write

      - uses: aeonfun/feedback-action@v1
        with:
          mode: feature
          github-token: ${{ steps.app.outputs.token }}
          target: external:${{ github.repository_owner }}/${{ matrix.repo }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-cost-usd: 3 # for each repo
