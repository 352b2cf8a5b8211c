
<
PlaceholderPlaceholder*
dtype0*
shape
:
(
SoftmaxSoftmaxPlaceholder*
T0

LogLogSoftmax*
T0
"
IdentityIdentityLog*
T0"ª