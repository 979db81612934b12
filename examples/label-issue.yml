# Label an issue ai-build, and it gets a pull request or one question. Only a label from someone with write access counts.
#
# Needs the secret ANTHROPIC_API_KEY, a label named ai-build,
# and "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General.
# CI on these pull requests waits for a maintainer's approval. With app-token.yml it starts by itself.
name: Build an issue

on:
  issues:
    types: [labeled]

permissions: {}

jobs:
  build:
    if: github.event.label.name == 'ai-build'
    runs-on: ubuntu-latest
    timeout-minutes: 50 # above max-minutes, so that the action stops first and reports
    # On the job, so that a run for another label cannot take the place of one that is waiting.
    concurrency: build-issue-${{ github.event.issue.number }}
    permissions:
      contents: write # the branch
      pull-requests: write # the pull request and its label
      issues: write # the comment on the issue
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - id: feature
        uses: aeonfun/feedback-action@v1
        with:
          mode: feature
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}

      - name: Link the pull request from the run's page
        if: steps.feature.outputs.pr-url != ''
        env:
          PR_URL: ${{ steps.feature.outputs.pr-url }}
        run: echo "::notice::Opened $PR_URL"
