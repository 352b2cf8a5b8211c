
6
PlaceholderPlaceholder*
shape:*
dtype0

WholeWholePlaceholderW
U

Whole
x
Cast'
CastCastx*

SrcT0*

DstT0"
CastCast:y:0"