# Runs the committed dist/ against the real GitHub and a real model, which the tests never reach. It costs money.
# The chosen provider's secrets and variables, named under env below, belong in the environment "smoke".
name: Smoke

on:
  workflow_dispatch:
    inputs:
      provider:
        description: Where the model is served
        type: choice
        options: [anthropic, bedrock, vertex, foundry]
      pull-request:
        description: A pull request for pr-feedback to judge (optional)
        type: string
      publish:
        description: Open the built change as a draft pull request
        type: boolean

permissions: {}

concurrency:
  group: smoke

jobs:
  smoke:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    environment: smoke
    timeout-minutes: 30
    permissions:
      actions: read # job logs, for pr-feedback
      checks: read # check runs, for pr-feedback
      contents: write # the branch, when publishing
      issues: read # gh-triage, and the search for duplicates
      pull-requests: write # the pull request, when publishing
      statuses: read # commit statuses, for pr-feedback
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    env:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      AWS_REGION: ${{ vars.AWS_REGION }}
      AWS_BEARER_TOKEN_BEDROCK: ${{ secrets.AWS_BEARER_TOKEN_BEDROCK }}
      CLOUD_ML_REGION: ${{ vars.CLOUD_ML_REGION }}
      ANTHROPIC_VERTEX_PROJECT_ID: ${{ vars.ANTHROPIC_VERTEX_PROJECT_ID }}
      GOOGLE_APPLICATION_CREDENTIALS: ${{ github.workspace }}/google-credentials.json
      ANTHROPIC_FOUNDRY_RESOURCE: ${{ vars.ANTHROPIC_FOUNDRY_RESOURCE }}
      ANTHROPIC_FOUNDRY_API_KEY: ${{ secrets.ANTHROPIC_FOUNDRY_API_KEY }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Write the Google credentials
        if: inputs.provider == 'vertex'
        env:
          CREDENTIALS: ${{ secrets.GOOGLE_CREDENTIALS_JSON }}
        run: printf %s "$CREDENTIALS" > google-credentials.json

      - name: gh-triage
        id: triage
        uses: ./
        with:
          mode: gh-triage
      - name: feedback-builder, judging only
        id: feedback
        uses: ./
        with:
          mode: feedback-builder
          feedback-sources: examples/reports.json
          dry-run: true
          provider: ${{ inputs.provider }}
          max-cost-usd: 2
      - name: pr-feedback
        if: inputs.pull-request != ''
        uses: ./
        with:
          mode: pr-feedback
          pull-request: ${{ inputs.pull-request }}
          provider: ${{ inputs.provider }}
          max-cost-usd: 2
      - name: feature, in the sandbox
        id: feature
        if: runner.os == 'Linux'
        uses: ./
        with:
          mode: feature
          target: "build:In examples/service, add GET /health, which answers 200, and a test for it"
          setup-command: none
          check-command: cd examples/service && npm test
          dry-run: ${{ !inputs.publish }}
          draft: true
          provider: ${{ inputs.provider }}
          max-cost-usd: 2

      - name: Check the outputs
        env:
          TRIAGE: ${{ steps.triage.outputs.status }}
          FEEDBACK: ${{ steps.feedback.outputs.status }}
          PATCH_FILE: ${{ steps.feature.outputs.patch-file }}
        run: |
          set -x
          [ "$TRIAGE" = ok ]
          [ "$FEEDBACK" = ok ]
          [ "$RUNNER_OS" != Linux ] || [ -s "$PATCH_FILE" ]
