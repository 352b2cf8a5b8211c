
6
PlaceholderPlaceholder*
dtype0*
shape:
&
ErfinvErfinvPlaceholder*
T0
8
Placeholder_1Placeholder*
dtype0*
shape:
*
Erfinv_1ErfinvPlaceholder_1*
T0
8
Placeholder_2Placeholder*
dtype0*
shape:
&
NdtriNdtriPlaceholder_2*
T0
8
Placeholder_3Placeholder*
dtype0*
shape:
(
Ndtri_1NdtriPlaceholder_3*
T0"ª