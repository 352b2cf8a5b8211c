behaviours:
  - id: stateless-lowering
    ops: [StatelessIf, StatelessWhile]
    before: Rejects a stateless branch or loop that is marked for lowering, as Python marks them all.
    after: Lowers it.
    changed_in: "1.15"
    fails: before
    inputs: Any.
    since: "1.13"
    witness: stateless-lowering
