package history

import (
	_ "embed" // for the kernels
	"fmt"
	"sync"

	"github.com/opcompat/opcompat/internal/ops/releasedata"
	"github.com/opcompat/opcompat/registry"
)

//go:embed kernels.bin
var kernelTable []byte

var (
	kernelDecoder = sync.OnceValue(func() *releasedata.KernelDecoder {
		return releasedata.NewKernelDecoder(embedded(releasedata.Unpack(kernelTable)))
	})
	decodingKernels sync.Mutex
)

func loadKernels(position int, row releasedata.Row) *registry.Kernels {
	ops := loaded().namesIn(position)
	decodingKernels.Lock()
	defer decodingKernels.Unlock()
	return embedded(kernelDecoder().Decode(position, ops, row.Known == releasedata.AllKernels))
}

// embedded passes on what was read from a file that is part of the source, and
// that the tests read whole.
func embedded[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("the built-in releases: %w", err))
	}
	return value
}
