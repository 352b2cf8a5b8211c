package migrate

import (
	"errors"
	"fmt"
)

// cannot says why a node has no faithful rewrite by some route. The engine
// then tries the next rule, and at last refuses. Any other error is a fault in
// a rule, and ends the migration.
type cannot string

func (c cannot) Error() string { return string(c) }

func cannotf(format string, args ...any) error { return cannot(fmt.Sprintf(format, args...)) }

func isCannot(err error) bool {
	_, ok := errors.AsType[cannot](err)
	return ok
}
