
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
dtype0*
shape:
8
Placeholder_3Placeholder*
shape:*
dtype0
€
ExtractVolumePatchesExtractVolumePatchesPlaceholder*
T0*
ksizes	
*
strides	
*
paddingSAME
…
ExtractVolumePatches_1ExtractVolumePatchesPlaceholder_1*
strides	
*
paddingVALID*
T0*
ksizes	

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