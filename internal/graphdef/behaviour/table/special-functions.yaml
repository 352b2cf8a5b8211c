define:
  may_be_pole(t): may_hold("zero", t) || may_hold("negative", t)

behaviours:
  - id: digamma-poles
    ops: [Digamma, Polygamma]
    when: may_be_pole(x)
    before: Gives infinity at 0 and at the negative integers.
    after: Gives NaN at the negative integers.
    changed_in: "2.5"
    inputs: Zero or a negative integer.
    witness: digamma-poles

  - id: digamma-zero
    ops: [Digamma]
    when: may_hold("zero", x)
    before: Gives NaN or infinity at 0.
    after: Gives minus infinity.
    changed_in: "2.22"
    inputs: Zero.
    witness: digamma-zero

  - id: zeta-poles
    ops: [Zeta]
    when: may_be_pole(q)
    before: Gives infinity at each pole.
    after: Gives NaN unless x is an even integer.
    changed_in: "2.5"
    inputs: A q that is zero or a negative integer.
    witness: zeta-poles

  - id: betainc-zero
    ops: [Betainc]
    when: may_hold("zero", a) || may_hold("zero", b)
    before: Gives NaN where a or b is 0.
    after: Gives the limit, 1 or 0.
    changed_in: "2.22"
    inputs: A zero in a or b.
    witness: betainc-zero

  - id: igamma-infinity
    ops: [Igamma, Igammac, IgammaGradA, RandomGammaGrad]
    when: may_hold("inf", input(0))
    before: Gives NaN for an infinite a.
    after: Gives the limit.
    changed_in: "2.2"
    inputs: An infinite or huge a.
    witness: igamma-infinity

  - id: igamma-nan
    ops: [Igamma, Igammac]
    when: may_hold("nan", a) || may_hold("nan", x)
    before: Hangs on a NaN.
    after: Gives NaN.
    changed_in: "1.8"
    fails: before
    inputs: A NaN.
    non_finite: true
    witness: igamma-nan

  - id: erfinv-domain
    ops: [Erfinv, Ndtri]
    when: '!within(x, list(choose(op == "Ndtri", 0, -1), 1))'
    before: Gives an infinity outside its domain.
    after: Gives NaN.
    changed_in: "2.15"
    inputs: A number outside the domain, which is -1 to 1 for Erfinv and 0 to 1 for Ndtri.
    witness: erfinv-domain

  - id: erf-infinity
    ops: [Erf]
    when: T == double && !within(x, list(-1e30, 1e30))
    before: Can give NaN for a huge or infinite double.
    after: Gives 1 or -1.
    since: "2.20"
    inputs: A magnitude such as 1e200, or an infinity.
    witness: erf-infinity
