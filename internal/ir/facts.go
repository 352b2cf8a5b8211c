package ir

// factTable holds what has been inferred in one scope.
type factTable struct{}
