package graph

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"google.golang.org/protobuf/encoding/protowire"
)

// patch is a message to be written, of a known size: ranges of the source, with
// new bytes between them.
type patch struct {
	pieces []piece
	size   int64
}

// piece is a range of the source or, with write, something new.
type piece struct {
	span
	write func(*output)
}

func (p *patch) copy(from span) {
	p.size += from.size()
	if last := len(p.pieces) - 1; last >= 0 && p.pieces[last].write == nil && p.pieces[last].end == from.start {
		p.pieces[last].end = from.end
	} else if from.size() > 0 {
		p.pieces = append(p.pieces, piece{span: from})
	}
}

// later adds bytes that are made only as they are written.
func (p *patch) later(size int64, write func(*output)) {
	p.size += size
	p.pieces = append(p.pieces, piece{write: write})
}

func (p *patch) write(data []byte) { p.later(int64(len(data)), func(o *output) { o.write(data) }) }

func (p *patch) field(number protowire.Number, value []byte) {
	p.write(appendBytes(nil, number, value))
}

// nest writes inner as a field.
func (p *patch) nest(number protowire.Number, inner *patch) {
	p.write(appendHeader(nil, number, inner.size))
	p.add(inner)
}

func (p *patch) add(more *patch) {
	p.pieces, p.size = append(p.pieces, more.pieces...), p.size+more.size
}

// appendHeader appends the tag and length of a field.
func appendHeader(wire []byte, number protowire.Number, size int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(wire, number, protowire.BytesType), uint64(size))
}

func (p *patch) writeTo(ctx context.Context, w io.Writer, src *source) error {
	o := &output{ctx: ctx, unbuffered: w, to: bufio.NewWriterSize(w, int(min(blockSize, p.size))), src: src}
	o.patch(p)
	if err := cmp.Or(o.err, src.err, ctx.Err()); err != nil {
		return err
	}
	return o.to.Flush()
}

// blockSize is how much of the source is in memory at once.
const blockSize = 1 << 20

// output writes patches. The first failure sticks in err and ends the work.
type output struct {
	ctx        context.Context
	to         *bufio.Writer
	unbuffered io.Writer
	src        *source
	err        error

	streamed int64
}

func (o *output) patch(p *patch) {
	for _, piece := range p.pieces {
		if piece.write != nil {
			piece.write(o)
		} else {
			o.copy(piece.span)
		}
	}
}

func (o *output) write(data []byte) {
	if o.err == nil && len(data) >= o.to.Available() {
		o.err = o.ctx.Err()
	}
	if o.err == nil {
		_, o.err = o.to.Write(data)
	}
}

// Write lets a streamed tensor write to o.
func (o *output) Write(data []byte) (int, error) {
	if o.write(data); o.err != nil {
		return 0, o.err
	}
	o.streamed += int64(len(data))
	return len(data), nil
}

// stream runs write, whose size the messages around it have already stated.
func (o *output) stream(size int64, write func(io.Writer) error) {
	if o.streamed = 0; o.err == nil {
		o.err = write(o)
	}
	if o.err == nil && o.streamed != size {
		o.err = fmt.Errorf("a tensor of %d bytes came out as %d", size, o.streamed)
	}
}

func (o *output) copy(from span) {
	if file, ok := o.src.r.(*os.File); ok && from.size() >= blockSize {
		o.copyFrom(file, from)
		return
	}
	for at := from.start; at < from.end && o.err == nil; at += blockSize {
		data := o.src.bytes(span{at, min(at+blockSize, from.end)})
		o.err = o.src.err
		o.write(data)
	}
}

// copyFrom leaves the copying to the kernel, if the output is a file too.
func (o *output) copyFrom(file *os.File, from span) {
	const step = 64 << 20
	if o.err == nil {
		_, err := file.Seek(from.start, io.SeekStart)
		o.err = cmp.Or(err, o.to.Flush())
	}
	for at := from.start; at < from.end && o.err == nil; at += step {
		copied, err := io.CopyN(o.unbuffered, file, min(step, from.end-at))
		if errors.Is(err, io.EOF) {
			err = fmt.Errorf("reading at byte %d: %w", at+copied, err)
		}
		o.err = cmp.Or(err, o.ctx.Err())
	}
}
