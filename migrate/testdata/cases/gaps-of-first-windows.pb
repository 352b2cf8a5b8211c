
6
PlaceholderPlaceholder*
shape:*
dtype0
8
Placeholder_1Placeholder*
shape:*
dtype0
£
Conv2DConv2DPlaceholderPlaceholder_1*
data_formatNHWC*
T0*
	dilations
*
paddingSAME*
strides
*
use_cudnn_on_gpu(
è
ExtractImagePatchesExtractImagePatchesPlaceholder*
ksizes
*
strides
*
rates
*
T0*
paddingSAME"