
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
K
BroadcastToBroadcastToPlaceholderPlaceholder_1*

Tidx0*
T0
8
Placeholder_2Placeholder*
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0	*
shape:
O
BroadcastTo_1BroadcastToPlaceholder_2Placeholder_3*

Tidx0	*
T0
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
O
BroadcastTo_2BroadcastToPlaceholder_4Placeholder_5*

Tidx0*
T0
8
Placeholder_6Placeholder*
dtype0*
shape:
8
Placeholder_7Placeholder*
dtype0*
shape:
O
BroadcastTo_3BroadcastToPlaceholder_6Placeholder_7*

Tidx0*
T0
8
Placeholder_8Placeholder*
dtype0*
shape:
8
Placeholder_9Placeholder*
dtype0*
shape:
O
BroadcastTo_4BroadcastToPlaceholder_8Placeholder_9*

Tidx0*
T0
9
Placeholder_10Placeholder*
dtype0*
shape:
9
Placeholder_11Placeholder*
dtype0*
shape:
Q
BroadcastTo_5BroadcastToPlaceholder_10Placeholder_11*

Tidx0*
T0"Ê