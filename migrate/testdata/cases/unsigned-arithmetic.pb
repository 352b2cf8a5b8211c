
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
8
Placeholder_2Placeholder*
dtype0*
shape:
&
SquareSquarePlaceholder*
T0
3
AddV2AddV2PlaceholderPlaceholder_2*
T0
/
SubSubPlaceholderPlaceholder_2*
T0
/
MulMulPlaceholderPlaceholder_2*
T0
S
EqualEqualPlaceholderPlaceholder_2*
T0*
incompatible_shape_error(
8
Placeholder_3Placeholder*
dtype0*
shape:
*
Square_1SquarePlaceholder_1*
T0
7
AddV2_1AddV2Placeholder_1Placeholder_3*
T0
3
Sub_1SubPlaceholder_1Placeholder_3*
T0
3
Mul_1MulPlaceholder_1Placeholder_3*
T0
W
Equal_1EqualPlaceholder_1Placeholder_3*
T0*
incompatible_shape_error("ª