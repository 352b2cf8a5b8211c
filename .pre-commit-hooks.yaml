# The hooks that pre-commit (pre-commit.com) finds in this repository.
- id: opcompat
  name: Op compatibility
  description: Compare the ops that opcompat.yaml names with those of the last release tag.
  language: golang
  entry: opcompat check --unreleased
  pass_filenames: false
  # A commit that only deletes a file matches no file pattern, and may remove an op.
  always_run: true
