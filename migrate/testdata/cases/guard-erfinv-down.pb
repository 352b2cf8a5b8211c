
8
PlaceholderPlaceholder*
dtype0*
shape:
&
ErfinvErfinvPlaceholder*
T0
:
Placeholder_1Placeholder*
dtype0*
shape:
&
NdtriNdtriPlaceholder_1*
T0"ª