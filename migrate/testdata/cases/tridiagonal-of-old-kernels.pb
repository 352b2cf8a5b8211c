
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
a
TridiagonalSolveTridiagonalSolvePlaceholderPlaceholder_1*
T0*
partial_pivoting("†