# Nothing may break in any direction, and warnings fail too.
version: 1
extends: backward
guard: [backward, forward, source]
warnings_fail: true
