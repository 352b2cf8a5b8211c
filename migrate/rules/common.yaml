# Functions that every built-in rule file can call.
define:
  join(a, b): ConcatV2(list(a, b), 0)
