
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
]
EinsumEinsumPlaceholderPlaceholder_1*
N*
T0*
equationbqhd,bkhd->bhqk
8
Placeholder_2Placeholder*
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0*
shape:
_
Einsum_1EinsumPlaceholder_2Placeholder_3*
N*
T0*
equationabc,cde->abde
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
Y
Einsum_2EinsumPlaceholder_4Placeholder_5*
N*
T0*
equation	i,j->ij
8
Placeholder_6Placeholder*
dtype0*
shape:
8
Placeholder_7Placeholder*
dtype0*
shape:
W
Einsum_3EinsumPlaceholder_6Placeholder_7*
N*
T0*
equationi,i->
8
Placeholder_8Placeholder*
dtype0*
shape:
8
Placeholder_9Placeholder*
dtype0*
shape:
[
Einsum_4EinsumPlaceholder_8Placeholder_9*
N*
T0*
equation	ab,cd->da
9
Placeholder_10Placeholder*
dtype0*
shape:
9
Placeholder_11Placeholder*
dtype0*
shape:
Y
Einsum_5EinsumPlaceholder_10Placeholder_11*
N*
T0*
equation,a->a
9
Placeholder_12Placeholder*
dtype0*
shape:
9
Placeholder_13Placeholder*
dtype0*
shape:
a
Einsum_6EinsumPlaceholder_12Placeholder_13*
N*
T0*
equation...b,bc->...c
9
Placeholder_14Placeholder*
dtype0*
shape:
9
Placeholder_15Placeholder*
dtype0*
shape:
a
Einsum_7EinsumPlaceholder_14Placeholder_15*
N*
T0*
equation...b,bc->...c
9
Placeholder_16Placeholder*
dtype0*
shape:
9
Placeholder_17Placeholder*
dtype0*
shape:
f
Einsum_8EinsumPlaceholder_16Placeholder_17*
N*
T0* 
equation...ij,...jk->...ik
9
Placeholder_18Placeholder*
dtype0*
shape:
9
Placeholder_19Placeholder*
dtype0*
shape:
d
Einsum_9EinsumPlaceholder_18Placeholder_19*
N*
T0*
equationa...b,b...->...a
9
Placeholder_20Placeholder*
dtype0*
shape:
9
Placeholder_21Placeholder*
dtype0*
shape:
_
	Einsum_10EinsumPlaceholder_20Placeholder_21*
N*
T0*
equation
iij,jk->ki
9
Placeholder_22Placeholder*
dtype0*
shape:
9
Placeholder_23Placeholder*
dtype0*
shape:
^
	Einsum_11EinsumPlaceholder_22Placeholder_23*
N*
T0*
equation	ab,bc->ac
9
Placeholder_24Placeholder*
dtype0*
shape:
9
Placeholder_25Placeholder*
dtype0*
shape:
^
	Einsum_12EinsumPlaceholder_24Placeholder_25*
N*
T0*
equation	ab,bc->ac
9
Placeholder_26Placeholder*
dtype0*
shape:
M
	Einsum_13EinsumPlaceholder_26*
N*
T0*
equation
ijk->kji
9
Placeholder_27Placeholder*
dtype0*
shape:
I
	Einsum_14EinsumPlaceholder_27*
N*
T0*
equationii->
9
Placeholder_28Placeholder*
dtype0*
shape:
K
	Einsum_15EinsumPlaceholder_28*
N*
T0*
equationiii->i
9
Placeholder_29Placeholder*
dtype0*
shape:
P
	Einsum_16EinsumPlaceholder_29*
N*
T0*
equation...ab->b...
9
Placeholder_30Placeholder*
dtype0*
shape:
I
	Einsum_17EinsumPlaceholder_30*
N*
T0*
equationa->a
9
Placeholder_31Placeholder*
dtype0*
shape:
9
Placeholder_32Placeholder*
dtype0*
shape:
^
	Einsum_18EinsumPlaceholder_31Placeholder_32*
N*
T0*
equation	ab,bc->ca
9
Placeholder_33Placeholder*
dtype0*
shape:
9
Placeholder_34Placeholder*
dtype0*
shape:
^
	Einsum_19EinsumPlaceholder_33Placeholder_34*
N*
T0*
equation	ab,bc->ca
9
Placeholder_35Placeholder*
dtype0*
shape:
9
Placeholder_36Placeholder*
dtype0*
shape:
^
	Einsum_20EinsumPlaceholder_35Placeholder_36*
N*
T0*
equation	ab,bc->ca"Ê