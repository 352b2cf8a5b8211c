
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
dtype0*
shape:
8
Placeholder_3Placeholder*
dtype0*
shape:
8
Placeholder_4Placeholder*
dtype0*
shape:
y
ImageProjectiveTransformImageProjectiveTransformPlaceholder_2Placeholder*
dtype0*
interpolation	NEAREST
|
ImageProjectiveTransform_1ImageProjectiveTransformPlaceholder_2Placeholder*
dtype0*
interpolation
BILINEAR
}
ImageProjectiveTransform_2ImageProjectiveTransformPlaceholder_3Placeholder_1*
dtype0*
interpolation	NEAREST
~
ImageProjectiveTransform_3ImageProjectiveTransformPlaceholder_3Placeholder_1*
dtype0*
interpolation
BILINEAR
}
ImageProjectiveTransform_4ImageProjectiveTransformPlaceholder_4Placeholder_1*
interpolation	NEAREST*
dtype0
~
ImageProjectiveTransform_5ImageProjectiveTransformPlaceholder_4Placeholder_1*
dtype0*
interpolation
BILINEAR"