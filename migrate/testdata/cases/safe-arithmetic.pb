
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
9
DivNoNanDivNoNanPlaceholderPlaceholder_1*
T0
9
MulNoNanMulNoNanPlaceholderPlaceholder_1*
T0
3
XdivyXdivyPlaceholderPlaceholder_1*
T0
3
XlogyXlogyPlaceholderPlaceholder_1*
T0
7
Xlog1pyXlog1pyPlaceholderPlaceholder_1*
T0"Ê