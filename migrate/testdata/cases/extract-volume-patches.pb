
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
dtype0
8
Placeholder_3Placeholder*
dtype0*
shape:
€
ExtractVolumePatchesExtractVolumePatchesPlaceholder*
T0*
ksizes	
*
strides	
*
paddingSAME
…
ExtractVolumePatches_1ExtractVolumePatchesPlaceholder_1*
paddingVALID*
T0*
ksizes	
*
strides	

„
ExtractVolumePatches_2ExtractVolumePatchesPlaceholder_2*
strides	
*
paddingSAME*
T0*
ksizes	

…
ExtractVolumePatches_3ExtractVolumePatchesPlaceholder_3*
T0*
ksizes	
*
strides	
*
paddingVALID"†