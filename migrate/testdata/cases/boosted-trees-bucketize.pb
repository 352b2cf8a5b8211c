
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
dtype0*
shape:
8
Placeholder_4Placeholder*
dtype0*
shape:
8
Placeholder_5Placeholder*
dtype0*
shape:
´
BoostedTreesBucketizeBoostedTreesBucketizePlaceholderPlaceholderPlaceholderPlaceholder_5Placeholder_1Placeholder_2Placeholder_3Placeholder_4*
num_features"±