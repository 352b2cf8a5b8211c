package migrate

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
)

// Form is a kind of model that Options.As can ask for.
type Form string

// AsSavedModel is a SavedModel with one MetaGraph, tagged serve, that has the
// signature serving_default.
const AsSavedModel Form = "saved-model"

var makeServable = &Rule{ID: "as-saved-model",
	Doc: "With --as saved-model, gives a graph the tag, signature, saver, init op and assets that Serving needs."}

// makeSavedModel makes a SavedModel of whatever the model is.
func makeSavedModel(u *unit) error {
	if u.options.As != AsSavedModel {
		return nil
	}
	result, err := serve.Graph(u.model, u.graph, u.view, serve.Options{Signatures: u.options.Signatures, Outputs: u.options.Outputs, Feeds: u.options.Feeds})
	if err != nil {
		return err
	}
	for _, fault := range result.Faults {
		u.log.block(fault.Scope, fault.Node, fault.Reason)
	}
	for _, use := range result.Unmodelled {
		u.unknownState(use.Scope, use.Node, "the SavedModel")
	}
	u.log.count(makeServable, 1)
	u.log.count(dropUnneeded, result.Dropped)
	u.noteTaken(result.Taken)
	if result.Defaulted != nil {
		u.log.warnings = append(u.log.warnings, "The signature has no input for "+words.Few(result.Defaulted, 5)+
			", as each has a default. To set one, list all inputs with --feed.")
	}
	if result.NoDefault {
		u.log.warnings = append(u.log.warnings, "None of the model's signatures is a default, so each request must name one. "+
			"To make one serving_default too, list them with --signature, that one first.")
	}
	for _, s := range u.graph.Meta.Signatures {
		if s.Key != loader.InitSignature {
			u.log.served = append(u.log.served, s)
		}
	}
	return nil
}

// Served lists the signatures of a SavedModel that Options.As has made.
type Served []graph.Signature
