//go:build !linux && !darwin

package staged

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
