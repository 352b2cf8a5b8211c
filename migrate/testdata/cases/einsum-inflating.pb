
6
PlaceholderPlaceholder*
dtype0*
shape:
D
EinsumEinsumPlaceholder*
N*
T0*
equationi->ii
8
Placeholder_1Placeholder*
dtype0*
shape:
P
Einsum_1EinsumPlaceholder_1*
N*
T0*
equation...ab->ba...b
8
Placeholder_2Placeholder*
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0*
shape:
]
Einsum_2EinsumPlaceholder_2Placeholder_3*
N*
T0*
equationab,bc->aaca
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
]
Einsum_3EinsumPlaceholder_4Placeholder_5*
N*
T0*
equationab,bc->aaca"Ê