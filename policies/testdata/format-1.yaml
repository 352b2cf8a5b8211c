# Every key of policy format 1. Later releases must read this file as it is.
version: 1
extends: full
guard: [backward, source]
warn: [stateful-changed, deprecation-lifted]
warnings_fail: true
rules:
  docs-changed: error
ignore:
  - "Debug*"
overrides:
  - ops: ["Experimental*"]
    at_most: warning
    rules:
      op-removed: info
deprecation_window: 2
major_allows_breaks: true
enforce_bump: true
waivers:
  - op: Scale
    rule: attr-values-removed
    subject: T
    values: [int32, int64]
    reason: No kernel ever took integers.
    expires: 2027-06-30
