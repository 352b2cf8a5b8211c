
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
;
	Resampler	ResamplerPlaceholderPlaceholder_1*
T0
8
Placeholder_2Placeholder*
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0*
shape:
?
Resampler_1	ResamplerPlaceholder_2Placeholder_3*
T0
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
?
Resampler_2	ResamplerPlaceholder_4Placeholder_5*
T0
8
Placeholder_6Placeholder*
dtype0*
shape:
8
Placeholder_7Placeholder*
shape:*
dtype0
?
Resampler_3	ResamplerPlaceholder_6Placeholder_7*
T0"&