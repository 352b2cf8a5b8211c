
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
8
Placeholder_2Placeholder*
shape:*
dtype0
8
Placeholder_3Placeholder*
dtype0*
shape:
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
M

LowerBound
LowerBoundPlaceholderPlaceholder_1*
T0*
out_type0
Q
LowerBound_1
LowerBoundPlaceholder_2Placeholder_3*
T0*
out_type0	
Q
LowerBound_2
LowerBoundPlaceholder_4Placeholder_5*
T0*
out_type0
8
Placeholder_6Placeholder*
dtype0*
shape:
8
Placeholder_7Placeholder*
dtype0*
shape:
8
Placeholder_8Placeholder*
shape:*
dtype0
8
Placeholder_9Placeholder*
dtype0*
shape:
M

UpperBound
UpperBoundPlaceholderPlaceholder_1*
T0*
out_type0
Q
UpperBound_1
UpperBoundPlaceholder_6Placeholder_7*
T0*
out_type0	
Q
UpperBound_2
UpperBoundPlaceholder_8Placeholder_9*
T0*
out_type0"†