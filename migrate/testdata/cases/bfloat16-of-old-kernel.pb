
6
PlaceholderPlaceholder*
dtype0*
shape:
1
CastCastPlaceholder*

SrcT0*

DstT0
,
Cast_1CastCast*

DstT0*

SrcT0"