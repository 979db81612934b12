# By hand: judges a pull request, then hands the chosen rows to feature for one repair commit. It answers no thread.
# Do not start this from a review or a push, as nothing here counts the rounds. review-loop.yml is the one for that.
#
# Needs the secret ANTHROPIC_API_KEY.
name: Repair a pull request

on:
  workflow_dispatch:
    inputs:
      pull-request:
        description: The pull request's number
        required: true
      select:
        description: confirmed, all P1, or ids from the table
        default: confirmed

permissions: {}

jobs:
  repair:
    name: pr-feedback # a job of this name is not counted among the pull request's checks
    runs-on: ubuntu-latest
    timeout-minutes: 65 # above the sum of both steps' max-minutes
    concurrency: repair-${{ inputs.pull-request }}
    permissions:
      contents: write # the commit
      pull-requests: write # the reviews, and the description if the action opened the pull request
      checks: read # check runs
      statuses: read # commit statuses
      actions: read # the logs of failed jobs
    steps:
      # No checkout is needed. If the runner lacks your toolchain, add its setup action here.
      - id: judge
        uses: aeonfun/feedback-action@v1
        with:
          mode: pr-feedback
          pull-request: ${{ inputs.pull-request }}
          select: ${{ inputs.select }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-minutes: 15

      - name: Name the commit that was judged
        id: judged
        env:
          RESULT_FILE: ${{ steps.judge.outputs.result-file }}
        run: jq -r '.pr | "head=\(.repo)#\(.number)@\(.head_sha)"' "$RESULT_FILE" >> "$GITHUB_OUTPUT"

      - if: steps.judge.outputs.review != ''
        uses: aeonfun/feedback-action@v1
        with:
          mode: feature
          target: repair:${{ steps.judged.outputs.head }}
          review: ${{ steps.judge.outputs.review }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
