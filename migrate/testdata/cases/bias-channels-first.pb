
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
N
BiasAddBiasAddPlaceholderPlaceholder_1*
T0*
data_formatNCHW
8
Placeholder_2Placeholder*
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0*
shape:
R
	BiasAdd_1BiasAddPlaceholder_2Placeholder_3*
T0*
data_formatNCHW
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
R
	BiasAdd_2BiasAddPlaceholder_4Placeholder_5*
T0*
data_formatNCHW
8
Placeholder_6Placeholder*
dtype0*
shape:
8
Placeholder_7Placeholder*
dtype0*
shape:
R
	BiasAdd_3BiasAddPlaceholder_6Placeholder_7*
T0*
data_formatNCHW"Ê