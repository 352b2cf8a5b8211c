
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
shape:*
dtype0
é
Conv3DConv3DPlaceholderPlaceholder_1*
paddingSAME*
	dilations	
*
T0*
strides	
*
data_formatNDHWC
Å
	MaxPool3D	MaxPool3DPlaceholder*
T0*
data_formatNDHWC*
strides	
*
ksize	
*
paddingSAME
Å
	AvgPool3D	AvgPool3DPlaceholder*
T0*
data_formatNDHWC*
strides	
*
ksize	
*
paddingSAME
Ä
ExtractVolumePatchesExtractVolumePatchesPlaceholder*
T0*
ksizes	
*
strides	
*
paddingSAME"Ü