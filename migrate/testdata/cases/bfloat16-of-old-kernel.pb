
6
PlaceholderPlaceholder*
shape:*
dtype0
1
CastCastPlaceholder*

SrcT0*

DstT0
,
Cast_1CastCast*

DstT0*

SrcT0"