# Graphs must work in both directions. For rolling upgrades and rollbacks.
version: 1
extends: backward
guard: [backward, forward]
