# Sees an issue through to its merge:
# - Label an issue ai-build, or comment /ai-build on it, and it gets a pull request or one question.
# - Request changes on that pull request, or comment "/ai-build <what to change>" on any, and it gets one more commit.
# - Every night, the open ones have their conflicts and red checks mended.
# Only people with write access can ask.
#
# Needs the secret ANTHROPIC_API_KEY, a label named ai-build,
# and "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General.
# CI on these pull requests waits for a maintainer's approval. With the token from app-token.yml it starts by itself.
name: Issue to merge

on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  schedule:
    - cron: "17 6 * * *"

permissions: {}

jobs:
  build:
    # This only saves starting a runner: the action checks who asked. A review on a fork gets no secrets.
    if: >-
      (github.event_name == 'schedule' ||
        github.event.label.name == 'ai-build' ||
        startsWith(github.event.comment.body, '/ai-build') ||
        startsWith(github.event.review.body, '/ai-build') ||
        github.event.review.state == 'changes_requested') &&
      (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 50 # above max-minutes, so that the action stops first and reports
    # A newer run takes the place of one that is waiting. With the actor in the name, a stranger's cannot.
    concurrency: build-${{ github.event.issue.number || github.event.pull_request.number }}-${{ github.actor }}
    permissions:
      contents: write # the branch
      pull-requests: write # the pull request, and the answers on it
      issues: write # the comment on the issue
      checks: read # red check runs
      statuses: read # red commit statuses
      actions: read # the logs of failed jobs
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - uses: aeonfun/feedback-action@v1
        with:
          mode: feature
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
