package report

import (
	"io"
	"math"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/verify"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// VerificationDocument is the JSON form of a Verification.
type VerificationDocument struct {
	Schema          int                 `json:"schema"`
	Passed          bool                `json:"passed"`
	Summary         string              `json:"summary"`
	Old             verifiedModel       `json:"old"`
	New             verifiedModel       `json:"new"`
	Outputs         []verifiedOutput    `json:"outputs"`
	FirstDifference *string             `json:"first_difference"`
	Difference      *verifiedDifference `json:"difference"`
	Failure         *verifiedFailure    `json:"failure"`
	Warnings        []string            `json:"warnings"`
}

type verifiedModel struct {
	Model      string `json:"model"`
	TensorFlow string `json:"tensorflow"`
}

type verifiedOutput struct {
	Signature string `json:"signature,omitempty"`
	Name      string `json:"name"`
	Tags      string `json:"tags,omitempty"`
	// Same is null for a random output in which nothing was found.
	Same          *bool            `json:"same"`
	MaxAbsError   *float64         `json:"max_abs_error"`
	Difference    string           `json:"difference,omitempty"`
	ProvesNothing verify.Blindness `json:"proves_nothing,omitempty"`
}

type verifiedDifference struct {
	Function   string   `json:"function,omitempty"`
	Node       string   `json:"node"`
	Op         string   `json:"op"`
	Weight     bool     `json:"weight"`
	How        string   `json:"message,omitempty"`
	Rules      []string `json:"rules"`
	Behaviours []string `json:"behaviours"`
}

type verifiedFailure struct {
	Stage   finding.Stage `json:"stage"`
	Loader  graph.Loader  `json:"loader"`
	Cause   tfrun.Cause   `json:"cause"`
	Message string        `json:"message"`
	Advice  string        `json:"advice,omitempty"`
}

// JSON writes the report as one document.
func (v Verification) JSON(w io.Writer) error { return JSON(w, v.Document()) }

// Document returns what JSON writes, for a report that holds this one.
func (v Verification) Document() *VerificationDocument {
	document := &VerificationDocument{
		Schema: schema, Passed: v.Passed(), Summary: v.Summary(), Old: verifiedModel(v.Old), New: verifiedModel(v.New),
		Outputs: []verifiedOutput{}, Failure: (*verifiedFailure)(v.Failure), Warnings: append([]string{}, v.Warnings...),
	}
	for _, o := range v.Outputs {
		out := verifiedOutput{Signature: o.Signature, Name: o.Name, Tags: o.Tags, Difference: o.Difference, ProvesNothing: o.Blind}
		if o.Blind != verify.Random || o.Difference != "" {
			out.Same = new(o.Difference == "")
		}
		if !math.IsNaN(o.MaxAbsError) {
			out.MaxAbsError = &o.MaxAbsError
		}
		document.Outputs = append(document.Outputs, out)
	}
	if d := v.FirstDifference; d != nil {
		document.FirstDifference = &d.Node
		document.Difference = &verifiedDifference{d.Function, d.Node, d.Op, d.Weight, d.How, append([]string{}, d.Rules...), append([]string{}, d.Behaviours...)}
	}
	return document
}
