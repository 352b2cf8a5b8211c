
6
PlaceholderPlaceholder*
dtype0*
shape:
8
Placeholder_1Placeholder*
dtype0*
shape:
£
Conv2DConv2DPlaceholderPlaceholder_1*
paddingSAME*
strides
*
data_formatNHWC*
	dilations
*
T0*
use_cudnn_on_gpu(
è
ExtractImagePatchesExtractImagePatchesPlaceholder*
rates
*
paddingSAME*
strides
*
ksizes
*
T0"