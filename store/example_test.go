package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/store"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s, err := store.Create(filepath.Join(dir, "opcompat.db"))
	if err != nil {
		panic(err)
	}
	defer func() { _ = s.Close() }()

	reg, err := history.Load("1.10.0")
	if err != nil {
		panic(err)
	}
	reg.Name, reg.Version = "serving", "3.0.0"
	for range 2 {
		snapshot, outcome, err := s.Add(context.Background(), reg, false)
		if err != nil {
			panic(err)
		}
		fmt.Println(outcome, snapshot.Release, snapshot.Ops)
	}
	// Output:
	// added serving@3.0.0 1042
	// unchanged serving@3.0.0 1042
}
