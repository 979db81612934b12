# On a pull request labelled auto-repair, each review is judged. What a review bot got right is fixed in one commit,
# along with failing checks, and its threads are answered. The bot then reviews that commit, which starts the next round.
# The loop ends: a pull request gets at most two repair commits, and a thread two replies. People's threads are left alone.
#
# Needs the secret ANTHROPIC_API_KEY and a label named auto-repair. Name your bot in allowed-bots if it is not listed there.
# CI on a repair commit waits for a maintainer's approval. With the token from app-token.yml it starts by itself.
# Use one token in all your pr-feedback workflows, as each token keeps a report comment of its own.
name: Review loop

on:
  pull_request:
    types: [labeled]
  pull_request_review:
    types: [submitted]

permissions: {}

jobs:
  respond:
    name: pr-feedback # a job of this name is not counted among the pull request's checks
    # A fork's code is never run.
    if: >-
      contains(github.event.pull_request.labels.*.name, 'auto-repair') &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 50 # above max-minutes, so that the action stops first and reports
    # Not pr-feedback.yml's group, where one of its runs could take the place of a waiting repair.
    concurrency: repair-${{ github.event.pull_request.number }}
    permissions:
      contents: write # the commit, and resolving threads
      pull-requests: write # the replies
      checks: read # check runs
      statuses: read # commit statuses
      actions: read # the logs of failed jobs
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - uses: aeonfun/feedback-action@v1
        with:
          mode: pr-feedback
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          select: confirmed
          respond: true
