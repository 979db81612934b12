rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
        aeonfun/*: ref-pin
        "*": hash-pin
