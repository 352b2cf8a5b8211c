
6
PlaceholderPlaceholder*
shape:*
dtype0
8
Placeholder_1Placeholder*
dtype0*
shape:
é
Conv3DConv3DPlaceholderPlaceholder_1*
T0*
data_formatNDHWC*
strides	
*
paddingSAME*
	dilations	

Å
	MaxPool3D	MaxPool3DPlaceholder*
data_formatNDHWC*
strides	
*
ksize	
*
paddingSAME*
T0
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
ExtractVolumePatchesExtractVolumePatchesPlaceholder*
paddingSAME*
T0*
ksizes	
*
strides	
"Ü