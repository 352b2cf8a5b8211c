package graph

import (
	"bufio"
	"context"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// patch is a message to be written: ranges of the source, with new bytes
// between them.
type patch struct {
	pieces []piece
	fresh  [][]byte // in blocks, so that growing copies little
	size   int64
}

// piece is a range of the source, or of a block of fresh bytes.
type piece struct {
	span
	block int // counted from 1, and 0 for the source
}

const blockSize = 1 << 20

func (p *patch) add(next piece) {
	p.size += next.size()
	if last := len(p.pieces) - 1; last >= 0 && p.pieces[last].block == next.block && p.pieces[last].end == next.start {
		p.pieces[last].end = next.end
	} else if next.size() > 0 {
		p.pieces = append(p.pieces, next)
	}
}

func (p *patch) copy(from span) { p.add(piece{span: from}) }

func (p *patch) write(data []byte) {
	if len(p.fresh) == 0 {
		p.fresh = [][]byte{nil}
	} else if len(p.fresh[len(p.fresh)-1])+len(data) > blockSize {
		p.fresh = append(p.fresh, make([]byte, 0, blockSize))
	}
	block := &p.fresh[len(p.fresh)-1]
	start := int64(len(*block))
	*block = append(*block, data...)
	p.add(piece{span{start, int64(len(*block))}, len(p.fresh)})
}

// header writes the tag and length of a field.
func (p *patch) header(number protowire.Number, size int64) {
	var buffer [16]byte
	p.write(protowire.AppendVarint(protowire.AppendTag(buffer[:0], number, protowire.BytesType), uint64(size)))
}

func (p *patch) field(number protowire.Number, value []byte) {
	p.header(number, int64(len(value)))
	p.write(value)
}

// nest writes inner as a field.
func (p *patch) nest(number protowire.Number, inner *patch) {
	p.header(number, inner.size)
	for _, piece := range inner.pieces {
		if piece.block > 0 {
			p.write(inner.fresh[piece.block-1][piece.start:piece.end])
		} else {
			p.copy(piece.span)
		}
	}
}

// replace writes f with inner as its value, and f's own bytes if that is no change.
func (p *patch) replace(f field, inner *patch) {
	if inner.isCopyOf(f.value) {
		p.copy(f.span)
	} else {
		p.nest(f.number, inner)
	}
}

func (p *patch) isCopyOf(whole span) bool {
	return p.size == whole.size() && (p.size == 0 || p.pieces[0] == piece{span: whole})
}

// reset empties the patch and keeps its space.
func (p *patch) reset() {
	if p.pieces, p.size = p.pieces[:0], 0; len(p.fresh) > 0 {
		p.fresh = append(p.fresh[:0], p.fresh[0][:0])
	}
}

func (p *patch) writeTo(ctx context.Context, w io.Writer, src *source) error {
	out := bufio.NewWriterSize(w, int(min(blockSize, p.size)))
	for _, piece := range p.pieces {
		for at := piece.start; at < piece.end; at += blockSize {
			part := span{at, min(at+blockSize, piece.end)}
			var data []byte
			if piece.block > 0 {
				data = p.fresh[piece.block-1][part.start:part.end]
			} else if data = src.bytes(part); src.err != nil {
				return src.err
			}
			if _, err := out.Write(data); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
