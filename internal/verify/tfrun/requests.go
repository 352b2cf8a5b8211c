package tfrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// Model says what to load. Its paths are those given to Put.
type Model struct {
	Path       string     `json:"path,omitempty"`
	Kind       graph.Kind `json:"kind,omitempty"`
	Text       bool       `json:"text,omitempty"`
	Tags       []string   `json:"tags,omitempty"`
	Checkpoint string     `json:"checkpoint,omitempty"`
	// Loader is a Session if not given.
	Loader        graph.Loader `json:"loader,omitempty"`
	SoftPlacement bool         `json:"soft_placement,omitempty"`
	// Setup names ops to run once, one after the other.
	Setup []string `json:"setup,omitempty"`
	// Tables runs the table initializers of a SavedModel that has no main op, as
	// TensorFlow Hub does.
	Tables bool `json:"tables,omitempty"`
}

// Call is one run. Its names are those of tensors, or under Python's loader
// the keys of Signature.
type Call struct {
	Signature string            `json:"signature,omitempty"`
	Feeds     map[string]Tensor `json:"-"`
	Fetches   []string          `json:"fetches,omitempty"`
	// Components says, under Python's loader, which tensor of each output is
	// meant. A sparse or ragged one has several.
	Components []int `json:"components,omitempty"`
}

// Message is a request to runner.py, or its reply.
type Message struct {
	// Do names the method of its Server that a request is for.
	Do string `json:"do,omitempty"`
	Model
	Call
	Name string `json:"name,omitempty"`
	// Names are ops, or the names of the Tensors.
	Names   []string `json:"names,omitempty"`
	Tensors []Tensor `json:"-"`
	Data    []byte   `json:"data,omitempty"`
	Append  bool     `json:"append,omitempty"`

	Error        string   `json:"error,omitempty"`
	TensorFlow   string   `json:"tensorflow,omitempty"`
	PythonLoader bool     `json:"python_loader,omitempty"`
	Digests      []string `json:"digests,omitempty"`
	Ops          [][]byte `json:"ops,omitempty"`
}

// Named returns the tensors by their names.
func (m *Message) Named() map[string]Tensor {
	named := map[string]Tensor{}
	for i := range min(len(m.Names), len(m.Tensors)) {
		named[m.Names[i]] = m.Tensors[i]
	}
	return named
}

// ask returns an empty reply with an error.
func (r *Runner) ask(ctx context.Context, request Message) (*Message, error) {
	for name, t := range request.Feeds {
		request.Names, request.Tensors = append(request.Names, name), append(request.Tensors, t)
	}
	reply, err := r.exchange(ctx, "", &request)
	return cmp.Or(reply, new(Message)), err
}

// Require registers the ops of a Python module or a library file.
func (r *Runner) Require(ctx context.Context, name string) error {
	_, err := r.ask(ctx, Message{Do: "require", Name: name})
	return err
}

// Ops returns those of the named ops that are registered.
func (r *Runner) Ops(ctx context.Context, names []string) (*registry.Registry, error) {
	reply, err := r.ask(ctx, Message{Do: "ops", Names: names})
	if err != nil {
		return nil, err
	}
	ops := make([]*registry.Op, len(reply.Ops))
	for i, wire := range reply.Ops {
		if ops[i], err = registry.DecodeSignature(wire); err != nil {
			return nil, err
		}
	}
	return registry.New(registry.Release{}, ops), nil
}

// Put writes a file into the runner's folder. The path has forward slashes.
func (r *Runner) Put(ctx context.Context, path string, content io.Reader) error {
	piece := make([]byte, 1<<20)
	for first := true; ; first = false {
		n, err := io.ReadFull(content, piece)
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		if _, err := r.ask(ctx, Message{Do: "put", Model: Model{Path: path}, Data: piece[:n], Append: !first}); err != nil || last {
			return err
		}
	}
}

// Arrays returns the arrays of an .npz file that was Put.
func (r *Runner) Arrays(ctx context.Context, path string) (map[string]Tensor, error) {
	reply, err := r.ask(ctx, Message{Do: "arrays", Model: Model{Path: path}})
	return reply.Named(), err
}

// Load replaces the loaded model. Its variables and random ops start afresh.
func (r *Runner) Load(ctx context.Context, model Model) error {
	_, err := r.ask(ctx, Message{Do: "load", Model: model})
	return err
}

// Run returns a tensor for each fetch.
func (r *Runner) Run(ctx context.Context, call Call) ([]Tensor, error) {
	reply, err := r.ask(ctx, Message{Do: "run", Call: call})
	return counted(reply.Tensors, len(call.Fetches), err)
}

// Keep is Run for very many fetches. It returns a digest of each, and the
// runner holds their values for Get.
func (r *Runner) Keep(ctx context.Context, call Call) ([]string, error) {
	reply, err := r.ask(ctx, Message{Do: "keep", Call: call})
	return counted(reply.Digests, len(call.Fetches), err)
}

// Get returns a tensor that Keep has fetched.
func (r *Runner) Get(ctx context.Context, name string) (Tensor, error) {
	reply, err := r.ask(ctx, Message{Do: "get", Name: name})
	if _, err := counted(reply.Tensors, 1, err); err != nil {
		return Tensor{}, err
	}
	return reply.Tensors[0], nil
}

func counted[T any](values []T, want int, err error) ([]T, error) {
	if err == nil && len(values) != want {
		return nil, fmt.Errorf("the runner returned %d values for %d fetches", len(values), want)
	}
	return values, err
}
