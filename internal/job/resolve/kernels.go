package resolve

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// WithKernels returns a registry with the kernels in a KernelList, which is named
// by a path, "-" or git:REV:PATH.
func (r *Resolver) WithKernels(reg *registry.Registry, name string) (*registry.Registry, error) {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() || errors.Is(err, fs.ErrNotExist) && name != "-" && !strings.HasPrefix(name, "git:") {
		return nil, inputerr.At(name, 0, "no such file").Try("Pass the file that the script from opcompat dump-script writes with --kernels.")
	}
	in, _, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	both := *reg
	both.Release = reg.WithKernels(nil)
	kernels, err := registry.ReadKernels(name, in, &both)
	if err != nil {
		return nil, err
	}
	both.Release = both.WithKernels(func() *registry.Kernels { return kernels })
	return &both, nil
}
