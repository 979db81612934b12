name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: Check
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Install micromamba
        run: |
          "$CONDA/bin/conda" create -q -y -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          sudo install "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/
      - name: Allow the user namespaces that the sandbox's tests need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
