# The default, and the base of every other policy: graphs written for the old
# registry must keep working. It fails where TensorFlow's own checker does.
version: 1
guard: [backward]
warn:
  - op-deprecated
  - stateful-changed
  - commutative-changed
  - aggregate-changed
  - uninitialized-input-changed
  - distributed-communication-changed
# Nobody can tell what these break, so they do not count as safe.
rules:
  unknown-field-changed: error
  not-comparable: error
