
6
PlaceholderPlaceholder*
dtype0*
shape:
D
EinsumEinsumPlaceholder*
N*
T0*
equationi->ii"Ê