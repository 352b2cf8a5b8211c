// Command golden is the step of prove.py that migrates. It reads a JSON list of
// cases, each with the folder that holds its graph as NAME.pb. It puts the
// results there, and answers with the text of each golden file.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/opcompat/opcompat/internal/testkit/proof"
)

type request struct {
	proof.Case
	Folder string
}

type answer struct {
	Golden string `json:"golden,omitempty"`
	Error  string `json:"error,omitempty"`
}

func main() {
	var requests []request
	if err := json.NewDecoder(os.Stdin).Decode(&requests); err != nil {
		log.Fatal(err)
	}
	answers := map[string]answer{}
	for _, r := range requests {
		golden, err := r.Golden(filepath.Join(r.Folder, r.Name+".pb"), r.Folder)
		answers[r.Name] = answer{Golden: golden}
		if err != nil {
			answers[r.Name] = answer{Error: err.Error()}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(answers); err != nil {
		log.Fatal(err)
	}
}
