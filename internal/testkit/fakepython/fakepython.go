// Package fakepython stands in for a Python with TensorFlow in tests. It speaks
// the protocol of runner.py, knows the ops of a built-in release, and computes a
// few elementwise ones on floats.
//
//	fakepython RELEASE [FAULT] -c BOOTSTRAP
//	fakepython savez FILE NAME=DTYPE,VALUE...
//
// A FAULT is crash or hang, on the first run, or chatter, which prints among the replies.
// The second form writes what the first takes for an .npz file.
package fakepython

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

type fake struct {
	release *registry.Registry
	fault   string
	files   map[string][]byte
	main    *ir.Scope
	kept    map[string]tfrun.Tensor
}

// Main serves standard input until it ends.
func Main() {
	log.SetFlags(0)
	if os.Args[1] == "savez" {
		if err := savez(os.Args[2], os.Args[3:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	release, err := history.Load(os.Args[1])
	if err != nil {
		log.Fatal("ModuleNotFoundError: No module named 'tensorflow'")
	}
	f := &fake{release: release, fault: os.Args[2], files: map[string][]byte{}}
	in := bufio.NewReader(os.Stdin)
	var script int
	_, size, _ := strings.Cut(os.Args[len(os.Args)-1], "read(")
	if _, err := fmt.Sscan(size, &script); err != nil {
		log.Fatal(err)
	}
	_, _ = in.Discard(script)
	for {
		line, _ := in.ReadBytes('\n')
		request, err := tfrun.ReadMessage(line, in)
		if err != nil {
			return
		}
		reply, err := f.serve(request)
		if reply.TensorFlow = os.Args[1]; err != nil {
			reply.Error = err.Error()
		}
		if f.fault == "chatter" {
			fmt.Print(`{"error": "this is no reply"}`)
		}
		fmt.Print("\nopcompat-reply ")
		_ = reply.Write(os.Stdout)
	}
}

// savez writes a zip file in which the names of the entries stand in for their content.
func savez(path string, arrays []string) error {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, array := range arrays {
		if _, err := archive.Create(array + ".npy"); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

func arrays(file []byte) (reply tfrun.Message, err error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return reply, err
	}
	for _, entry := range archive.File {
		name, text, _ := strings.Cut(strings.TrimSuffix(entry.Name, ".npy"), "=")
		words := strings.Split(text, ",")
		dtype, _ := registry.ParseDataType(words[0])
		t := tfrun.NewTensor(dtype, []int64{int64(len(words) - 1)}, 0)
		for _, word := range words[1:] {
			x, _ := strconv.ParseFloat(word, 64)
			t.Floats.Append(x)
		}
		reply.Names, reply.Tensors = append(reply.Names, name), append(reply.Tensors, t)
	}
	return reply, nil
}

func (f *fake) serve(request *tfrun.Message) (reply tfrun.Message, err error) {
	request.Feeds = request.Named()
	switch request.Do {
	case "put":
		if !request.Append {
			delete(f.files, request.Path)
		}
		f.files[request.Path] = append(f.files[request.Path], request.Data...)
	case "ops":
		for _, name := range request.Names {
			if op := f.release.Op(name); op != nil {
				wire, _ := op.MarshalBinary()
				reply.Ops = append(reply.Ops, wire)
			}
		}
	case "arrays":
		return arrays(f.files[request.Path])
	case "load":
		err = f.load(request.Model)
	case "get":
		reply.Tensors = []tfrun.Tensor{f.kept[request.Name]}
	case "run":
		reply.Tensors, err = f.run(request.Call)
	case "keep":
		values, err := f.run(request.Call)
		f.kept = map[string]tfrun.Tensor{}
		for i, value := range values {
			f.kept[request.Fetches[i]], reply.Digests = value, append(reply.Digests, fmt.Sprint(value))
		}
		return reply, err
	}
	return reply, err
}

func (f *fake) load(sent tfrun.Model) error {
	for _, name := range []string{sent.Path, sent.Path + "/saved_model.pb", sent.Path + "/saved_model.pbtxt"} {
		data, ok := f.files[name]
		if !ok {
			continue
		}
		model, err := graph.Read(name, bytes.NewReader(data))
		if err != nil {
			return err
		}
		g := model.Graphs[max(0, slices.IndexFunc(model.Graphs, func(g *graph.Graph) bool { return g.Meta != nil && slices.Equal(g.Meta.Tags, sent.Tags) }))]
		var names []string
		for _, n := range g.Main.Nodes {
			switch names = append(names, n.Name); {
			case f.release.Op(n.Op) == nil:
				return fmt.Errorf("NotFoundError: Op type not registered '%s' in binary", n.Op)
			case strings.Contains(n.Device, "GPU") && !sent.SoftPlacement:
				return fmt.Errorf("InvalidArgumentError: Cannot assign a device for operation %s", n.Name)
			}
		}
		f.main = g.View(ir.Env{Define: func(n *ir.Node) []*registry.Op { return []*registry.Op{f.release.Op(n.Op)} }}).Main
		_, err = flatten.Open(context.Background(), f.main, names)
		return err
	}
	return fmt.Errorf("%s was not sent", sent.Path)
}

func (f *fake) run(call tfrun.Call) (results []tfrun.Tensor, err error) {
	switch f.fault {
	case "crash":
		log.Fatal("F kernel.cc:1] Check failed")
	case "hang":
		time.Sleep(time.Hour)
	}
	values := map[ir.ID]tfrun.Tensor{}
	for name, value := range call.Feeds {
		values[f.main.Owner(name)] = value
	}
	for _, name := range call.Fetches {
		value, err := f.evaluate(f.main.Owner(name), values)
		if err != nil {
			return nil, err
		}
		results = append(results, value)
	}
	return results, nil
}

// evaluate returns a node's one output, and adds it to the values.
func (f *fake) evaluate(id ir.ID, values map[ir.ID]tfrun.Tensor) (value tfrun.Tensor, err error) {
	if value, ok := values[id]; ok {
		return value, nil
	}
	var inputs []tfrun.Tensor
	for _, in := range f.main.Inputs(id) {
		if value, err = f.evaluate(in.Node, values); err != nil {
			return value, err
		}
		inputs = append(inputs, value)
	}
	values[id], err = f.compute(f.main.Node(id), inputs)
	return values[id], err
}

func (f *fake) compute(n *ir.Node, inputs []tfrun.Tensor) (tfrun.Tensor, error) {
	apply := map[string]func(x, y float64) float64{
		"Identity": func(x, _ float64) float64 { return x }, "ZerosLike": func(float64, float64) float64 { return 0 },
		"Add": func(x, y float64) float64 { return x + y }, "Mul": func(x, y float64) float64 { return x * y },
		"Maximum": math.Max, "Log": func(x, _ float64) float64 { return math.Log(x) },
		"Greater":       func(x, y float64) float64 { return map[bool]float64{true: 1}[x > y] },
		"RandomShuffle": func(float64, float64) float64 { return rand.Float64() },
		"LeakyRelu": func(x, _ float64) float64 {
			if x > 0 {
				return x
			}
			return x * float64(f.release.Op(n.Op).AttrValue(n.Attrs, "alpha").Float())
		},
	}[n.Op]
	switch {
	case n.Op == "Const":
		fact := infer.Constant(attrvalue.Unwrap(n.Attrs.Get("value")).GetTensor())
		value := tfrun.NewTensor(fact.DType, fact.Dims, 0)
		for i := range int(fact.Size()) {
			if fact.Elements == nil { // It is too large to have been read.
				value.Floats.Append(1)
			} else {
				value.Floats.Append(fact.Elements[i].Float())
			}
		}
		return value, nil
	case apply == nil:
		return tfrun.Tensor{}, fmt.Errorf("InvalidArgumentError: cannot compute %s, a %s", n.Name, n.Op)
	}
	x, y := inputs[0], inputs[len(inputs)-1]
	dtype, _ := f.main.Type(ir.Value{Node: f.main.Find(n.Name)})
	out := tfrun.NewTensor(dtype, x.Shape, max(x.Len(), y.Len()))
	if y.Len() > x.Len() {
		out.Shape = y.Shape
	}
	if x.Len() > 1 && y.Len() > 1 && x.Len() != y.Len() {
		return out, fmt.Errorf("InvalidArgumentError: Incompatible shapes: %v vs. %v", x.Shape, y.Shape)
	}
	for i := range max(x.Len(), y.Len()) {
		if result := apply(x.Floats.At(i%x.Len()), y.Floats.At(i%y.Len())); n.Op == "Greater" {
			out.Ints.Append(int64(result))
		} else {
			out.Floats.Append(result)
		}
	}
	return out, nil
}
