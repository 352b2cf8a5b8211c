package tfrun

import "time"

// SetLimit lets a test give the start all the time it needs, and a hang none.
func (r *Runner) SetLimit(limit time.Duration) { r.limit = limit }
