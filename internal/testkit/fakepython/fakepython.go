// Package fakepython stands in for a Python with TensorFlow in tests. It speaks
// the protocol of runner.py, knows the ops of a built-in release, and computes a
// few elementwise ones on floats.
//
//	fakepython RELEASE [FAULT] -c BOOTSTRAP
//
// A FAULT is crash or hang, on the first run, or chatter, which prints among the replies.
package fakepython

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

type fake struct {
	release *registry.Registry
	fault   string
	files   map[string][]byte
	graph   *graph.Graph
	kept    map[string]tfrun.Tensor
}

// Main serves standard input until it ends.
func Main() {
	log.SetFlags(0)
	release, err := history.Load(os.Args[1])
	if err != nil {
		log.Fatal("ModuleNotFoundError: No module named 'tensorflow'")
	}
	f := &fake{release: release, fault: os.Args[2], files: map[string][]byte{}}
	in := bufio.NewReader(os.Stdin)
	var script int
	if _, err := fmt.Sscanf(os.Args[len(os.Args)-1], "import sys; exec(sys.stdin.buffer.read(%d))", &script); err != nil {
		log.Fatal(err)
	}
	_, _ = in.Discard(script)
	for requests := json.NewDecoder(in); ; {
		var request tfrun.Request
		if requests.Decode(&request) != nil {
			return
		}
		var reply struct {
			tfrun.Reply
			TensorFlow string `json:"tensorflow"`
			Error      string `json:"error,omitempty"`
		}
		reply.TensorFlow = os.Args[1]
		if reply.Reply, err = f.serve(request); err != nil {
			reply.Error = err.Error()
		}
		line, _ := json.Marshal(reply)
		if f.fault == "chatter" {
			fmt.Print(`{"error": "this is no reply"}`)
		}
		fmt.Printf("\nopcompat-reply %s\n", line)
	}
}

func (f *fake) serve(request tfrun.Request) (reply tfrun.Reply, err error) {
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
	case "arrays": // JSON stands in for NumPy's format.
		err = json.Unmarshal(f.files[request.Path], &reply.Arrays)
	case "load":
		err = f.load(request.Path)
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

func (f *fake) load(path string) error {
	for _, name := range []string{path, path + "/saved_model.pb", path + "/saved_model.pbtxt"} {
		if data, ok := f.files[name]; ok {
			model, err := graph.Read(name, bytes.NewReader(data))
			if err != nil {
				return err
			}
			f.graph = model.Graphs[0]
			for _, n := range f.graph.Main.Nodes {
				if f.release.Op(n.Op) == nil {
					return fmt.Errorf("NotFoundError: Op type not registered '%s' in binary", n.Op)
				}
			}
			return nil
		}
	}
	return fmt.Errorf("%s was not sent", path)
}

func (f *fake) run(call tfrun.Call) ([]tfrun.Tensor, error) {
	switch f.fault {
	case "crash":
		log.Fatal("F kernel.cc:1] Check failed")
	case "hang":
		time.Sleep(time.Hour)
	}
	var roots []string
	for _, name := range call.Fetches {
		roots = append(roots, flatgraph.ParseTensor(name).Node)
	}
	values := map[string]tfrun.Tensor{}
	for _, n := range flatgraph.New(f.graph, f.release, roots).Order {
		var inputs []tfrun.Tensor
		for _, in := range n.Data {
			inputs = append(inputs, values[in.String()])
		}
		value, fed := call.Feeds[n.Name+":0"]
		if !fed {
			var err error
			if value, err = f.compute(n, inputs); err != nil {
				return nil, err
			}
		}
		values[n.Name+":0"] = value
	}
	var results []tfrun.Tensor
	for _, name := range call.Fetches {
		results = append(results, values[name])
	}
	return results, nil
}

func (f *fake) compute(n *flatgraph.Node, inputs []tfrun.Tensor) (tfrun.Tensor, error) {
	apply := map[string]func(x, y float64) float64{
		"Identity": func(x, _ float64) float64 { return x }, "IdentityN": func(x, _ float64) float64 { return x },
		"Add": func(x, y float64) float64 { return x + y }, "Mul": func(x, y float64) float64 { return x * y },
		"Maximum": math.Max, "Log": func(x, _ float64) float64 { return math.Log(x) },
		"RandomShuffle": func(float64, float64) float64 { return rand.Float64() },
		"LeakyRelu": func(x, _ float64) float64 {
			if x > 0 {
				return x
			}
			return x * float64(f.release.Op(n.Op).AttrValue(n.Attrs, "alpha").Float())
		},
	}[n.Op]
	switch {
	case n.Op == "NoOp":
		return tfrun.Tensor{}, nil
	case n.Op == "Const":
		fact := infer.Constant(attrvalue.Unwrap(n.Attrs.Get("value")).GetTensor())
		value := tfrun.Tensor{Type: fact.DType, Shape: fact.Dims}
		for _, e := range fact.Elements {
			value.Floats = append(value.Floats, e.Float())
		}
		return value, nil
	case apply == nil:
		return tfrun.Tensor{}, fmt.Errorf("InvalidArgumentError: cannot compute %s, a %s", n.Name, n.Op)
	}
	x, y := inputs[0], inputs[len(inputs)-1]
	out := tfrun.Tensor{Type: x.Type, Shape: x.Shape}
	if len(y.Floats) > len(x.Floats) {
		out.Shape = y.Shape
	}
	if len(x.Floats) > 1 && len(y.Floats) > 1 && len(x.Floats) != len(y.Floats) {
		return out, fmt.Errorf("InvalidArgumentError: Incompatible shapes: %v vs. %v", x.Shape, y.Shape)
	}
	for i := range max(len(x.Floats), len(y.Floats)) {
		out.Floats = append(out.Floats, apply(x.Floats[i%len(x.Floats)], y.Floats[i%len(y.Floats)]))
	}
	return out, nil
}
