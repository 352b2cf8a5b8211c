
6
PlaceholderPlaceholder*
dtype0*
shape:
N
EnsureShapeEnsureShapePlaceholder*
T0*
shape:ÿÿÿÿÿÿÿÿÿ
*
SnapshotSnapshotPlaceholder*
T0
6
GuaranteeConstGuaranteeConstPlaceholder*
T0
*
DeepCopyDeepCopyPlaceholder*
T0
H
CheckNumericsV2CheckNumericsV2Placeholder*
T0*
messagex"Ê