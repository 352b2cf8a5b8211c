
6
PlaceholderPlaceholder*
shape:*
dtype0
>
addAddV2PlaceholderPlaceholder"/device:GPU:1*
T0"†