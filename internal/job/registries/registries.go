// Package registries holds the jobs that take op registries: check, diff,
// history, snapshot, changelog and init.
package registries

import "github.com/opcompat/opcompat/internal/job/resolve"

// Jobs runs them, and finds each registry through its Jobs.
type Jobs struct{ *resolve.Resolver }
