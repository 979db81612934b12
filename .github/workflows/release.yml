# Publishing the release v1.2.3 moves the tag v1 to it. A pre-release moves nothing.
name: Release

on:
  release:
    types: [released]

permissions: {}

concurrency:
  group: release

jobs:
  verify:
    name: Check the release
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - name: Compare the tag with package.json
        run: |
          expected="v$(node -p "require('./package.json').version")"
          if [ "$GITHUB_REF_NAME" != "$expected" ]; then
            echo "::error::package.json says that this release's tag should be $expected."
            exit 1
          fi
      - run: npm ci
      - run: npm run build -- --check

  move-tag:
    name: Move the major tag
    needs: verify
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write # to move the tag
    steps:
      - name: Point the major tag at the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          major="${GITHUB_REF_NAME%%.*}"
          git="repos/$GITHUB_REPOSITORY/git"
          if gh api --silent "$git/ref/tags/$major"; then
            gh api --silent -X PATCH "$git/refs/tags/$major" -f sha="$GITHUB_SHA" -F force=true
          else
            gh api --silent -X POST "$git/refs" -f ref="refs/tags/$major" -f sha="$GITHUB_SHA"
          fi
