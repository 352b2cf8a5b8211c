package registry

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// kernelField is the number of KernelList.kernel.
const kernelField = 1

const dumpKernels = "Pass the KernelList that the script from opcompat dump-script writes with --kernels."

// ReadKernels reads a KernelList, text or binary, gzipped or not, as the kernels
// of a registry's ops. An op that the list does not name has none. The name is
// used in messages.
func ReadKernels(name string, r io.Reader, of *Registry) (*Kernels, error) {
	k, err := readKernels(r, of)
	if err != nil {
		return nil, inFile(name, err)
	}
	return k, nil
}

func readKernels(r io.Reader, of *Registry) (*Kernels, error) {
	data, err := load(r, maxKernelsSize, "a list of kernels", func(head []byte) error {
		// A binary list can pass for any other protobuf.
		if kind := filekind.Of(head); kind != filekind.Unknown && filekind.IsText(head) {
			return inputerr.At("", 0, "not a list of kernels: this is %s", kind).Try(dumpKernels)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if filekind.IsText(data) {
		list := new(tfpb.KernelList)
		if err := prototext.Unmarshal(filekind.WithLineFeeds(data), list); err != nil {
			place := placeError(err, 1)
			place.Cause = "not a list of kernels: " + place.Cause
			return nil, place.Try(dumpKernels + " For a TensorFlow newer than opcompat, let that file's name end in .pb.")
		}
		data = encode(list)
	}
	k := &Kernels{byOp: make(map[string][]*Kernel, len(of.Ops())), borrowed: map[string]bool{}}
	if err := k.decode(data); err != nil {
		return nil, err
	}
	if len(k.byOp) == 0 {
		return nil, inputerr.At("", 0, "the list of kernels is empty").Try("Check the step that wrote this file.")
	}
	for op := range k.byOp {
		if of.Op(op) == nil {
			k.borrowed[op] = true
		}
	}
	if len(k.borrowed) == len(k.byOp) && !of.KernelsAreSource() {
		return nil, inputerr.At("", 0, "none of these kernels is for an op of %s", of.Release).Try("Dump the ops and the kernels in one run.")
	}
	// A build of TensorFlow for CPUs lists some GPU kernels too, but not MatMul's.
	// A library has just the kernels that it lists.
	k.gpu = !k.Covers("MatMul") || slices.ContainsFunc(k.byOp["MatMul"], func(kernel *Kernel) bool { return kernel.Device == GPU })
	for _, op := range of.Ops() {
		k.byOp[op.Name] = slices.SortedFunc(slices.Values(k.byOp[op.Name]), compareKernels)
	}
	return k, nil
}

// compareKernels gives an order that does not depend on TensorFlow's hash tables.
func compareKernels(a, b *Kernel) int { return bytes.Compare(a.wire, b.wire) }

func (k *Kernels) decode(data []byte) error {
	var decoder Decoder
	for offset := 0; offset < len(data); {
		number, kind, size := protowire.ConsumeField(data[offset:])
		if size < 0 && errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF) && len(k.byOp) > 0 {
			return inputerr.At("", 0, "the file is truncated: it ends inside the kernel at byte %d", offset).Try("Copy or download the file again.")
		}
		var op string
		var kernel *Kernel
		if size >= 0 && number == kernelField && kind == protowire.BytesType {
			op, kernel, _ = decoder.DecodeKernel(payload(data[offset:]))
		}
		if kernel == nil || !isWord(op) || !isWord(string(kernel.Device)) || !utf8.ValidString(kernel.Label) {
			return inputerr.At("", 0, "not a list of kernels, or a damaged one: entry %d is no KernelDef with an op and a device", k.Len()+1).Try(dumpKernels)
		}
		if len(k.byOp[op]) == maxKernelsOfOp || len(kernel.Constraints) > maxConstraints {
			return limitError{inputerr.At("", 0, "%.60s has more than the limit of %d kernels, or of %d constraints on one", op, maxKernelsOfOp, maxConstraints).Try(dumpKernels)}
		}
		k.byOp[op], offset = append(k.byOp[op], kernel), offset+size
	}
	return nil
}

func isWord(text string) bool {
	return text != "" && !slices.ContainsFunc([]byte(text), func(c byte) bool { return c <= ' ' || c > '~' })
}

// Len returns the number of kernels.
func (k *Kernels) Len() int {
	n := 0
	if k != nil {
		for _, kernels := range k.byOp {
			n += len(kernels)
		}
	}
	return n
}

// MarshalBinary returns the kernels as a binary KernelList. The same kernels
// give the same bytes.
func (k *Kernels) MarshalBinary() ([]byte, error) {
	var out []byte
	for _, op := range slices.Sorted(maps.Keys(k.byOp)) {
		for _, kernel := range slices.SortedFunc(slices.Values(k.byOp[op]), compareKernels) {
			out = protowire.AppendTag(out, kernelField, protowire.BytesType)
			out = append(appendName(protowire.AppendVarint(out, uint64(nameSize(op)+len(kernel.wire))), op), kernel.wire...)
		}
	}
	return out, nil
}

// MarshalText returns the kernels as a text KernelList. It fails if one holds a
// field that is known only by number.
func (k *Kernels) MarshalText() ([]byte, error) {
	wire, _ := k.MarshalBinary()
	list := new(tfpb.KernelList)
	if err := proto.Unmarshal(wire, list); err != nil {
		return nil, err
	}
	return pbtext.Marshal(list)
}
