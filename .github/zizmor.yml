rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
        aeonfun/*: ref-pin
        "*": hash-pin
  # The examples use repo secrets, so that they work when pasted. An environment would also put a deployment on each PR.
  secrets-outside-env:
    ignore:
      - app-token.yml
      - issue-to-merge.yml
      - label-issue.yml
      - many-repos.yml
      - nightly.yml
      - pr-feedback-after-ci.yml
      - pr-feedback.yml
      - repair.yml
      - review-loop.yml
      - trial.yml
      - weekly-digest.yml
