package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
)

var (
	addSaver = &Rule{ID: "add-saver",
		Doc: "Gives a SavedModel without a saver the one that tf.saved_model.load makes for it, so that Serving restores its variables too."}
	addInitOp = &Rule{ID: "add-init-op",
		Doc: "Puts the initializers of the tables and local variables that a signature reads under a SavedModel's init op, which is all that Serving runs."}
	nameTable = &Rule{ID: "name-table",
		Doc: "Names an anonymous table that loading fills, so that a Session keeps it from one run to the next."}
	initializeTable = &Rule{ID: "import-to-initialize",
		Doc: "Fills a table that is not mutable with InitializeTable, for a release before 1.11, in which LookupTableImport cannot."}
	hideTableShapes = &Rule{ID: "hide-table-shapes",
		Doc: "Passes a mutable table that a function returns through an IdentityN, as the importer can otherwise crash before 2.3."}
	dropWarmup = &Rule{ID: "drop-warmup-requests",
		Doc:     "Drops the warm-up requests that are not known to be for a signature which stays. Serving would not load the model with them.",
		warning: "some of Serving's warm-up requests were left out, as they are not known to be for a signature that stays"}

	stateRules = []*Rule{makeServable, addSaver, addInitOp, nameTable, initializeTable, hideTableShapes, dropWarmup}
)

// The IDs of the caveats about state.
const (
	unknownStateCaveat = "unknown-state"
	outsideFileCaveat  = string(graph.OutsideFile)
)

// mendLoading makes a Session's loader leave the state that the signatures need.
// Where the target has tf.saved_model.load, that shows what the model means. All
// else is a guess, for which the user must ask.
func mendLoading(u *unit) error {
	if u.model.Kind != graph.SavedModel || u.options.Freeze || u.options.As != "" {
		return nil
	}
	inSession := u.options.Loader == graph.SessionLoader || u.options.Loader == "" && slices.Contains(u.graph.Meta.Tags, loader.ServeTag)
	if !u.options.Repair && (!inSession || u.targetBefore(2, 0)) {
		return nil
	}
	l, err := u.model.Loading(u.graph, u.view)
	if err != nil {
		return err
	}
	mended := serve.Mend(l, u.options.Repair)
	u.log.count(addSaver, mended.Restored)
	u.log.count(addInitOp, mended.Initialized)
	u.log.count(nameTable, mended.Named)
	if mended.Restored+mended.Initialized == 0 {
		return nil
	}
	return u.model.StoreBindings(u.graph, l.Bindings)
}

// fitTables makes and initializes tables in ways that an old target can handle.
func fitTables(u *unit) error {
	line := provenance.LineOf(u.target.Release)
	if line >= loader.KeepsReturnedShapes || u.target.GraphDefVersion == 0 || !u.hasOp(loader.Concerns) {
		return nil
	}
	l, err := u.model.Loading(u.graph, u.view)
	if err != nil {
		return err
	}
	for _, at := range l.ReturnedTables() {
		// Unlike Identity, it does not hand on what is known of a handle.
		dtype, _ := at.Scope.Type(at.Value)
		types := attrvalue.List(&tfpb.AttrValue_ListValue{Type: []tfpb.DataType{tfpb.DataType(dtype)}})
		at.Scope.Redirect(at.Value, ir.Value{Node: at.Scope.Emit(at.Node().Name+"/unshaped", "IdentityN", attrvalue.With(nil, "T", types), []ir.Value{at.Value})})
		u.log.count(hideTableShapes, 1)
	}
	if l.Forget(); line >= loader.ImportsIntoAnyTable {
		return nil
	}
	for _, at := range l.StaticImports() {
		if !strings.HasPrefix(at.Node().Op, "LookupTableImport") {
			continue // Its function is called twice.
		}
		u.log.edit(at.Scope, at.Value.Node, initializeTable, func(n *ir.Node) {
			attrs := attrvalue.With(attrvalue.With(n.Attrs, "Tkey", n.Attrs.Get("Tin")), "Tval", n.Attrs.Get("Tout"))
			n.Op, n.Attrs = strings.Replace(n.Op, "LookupTableImport", "InitializeTable", 1), attrvalue.Without(attrvalue.Without(attrs, "Tin"), "Tout")
		})
	}
	return nil
}

func (u *unit) hasOp(is func(op string) bool) bool {
	return slices.ContainsFunc(u.graph.Bodies(), func(b *ir.Body) bool {
		return slices.ContainsFunc(b.Nodes, func(n *ir.Node) bool { return is(n.Op) })
	})
}

// noteOutsideFiles gives a caveat for each file that the model needs and does not hold.
func noteOutsideFiles(u *unit) error {
	if !u.hasOp(loader.OpensFile) {
		return nil
	}
	l, err := u.model.Loading(u.graph, u.view)
	if err != nil {
		return err
	}
	files, err := l.Outside()
	for _, file := range files {
		u.log.caveat(file.By.Scope, file.By.Node(), caveat{id: outsideFileCaveat, message: "it " + file.Describe(), kind: finding.MayFail})
	}
	return err
}

// unknownState refuses a node whose state a new kind of model may lose.
func (u *unit) unknownState(s *ir.Scope, n *ir.Node, result string) {
	u.log.caveat(s, n, caveat{id: unknownStateCaveat,
		message: fmt.Sprintf("the outputs need its state, and %s may lack what prepared that, such as a queue runner or an op that the program ran", result)})
}

func (u *unit) noteTaken(files []string) {
	for _, file := range files {
		u.log.warnings = append(u.log.warnings, "The graph reads "+words.Printable(file)+", so that file is now a part of the output.")
	}
}

// filterWarmup drops Serving's warm-up requests for the signatures that have gone or
// changed. Before is the keys that the model had.
func filterWarmup(model *graph.Model, before []string, options Options, l *log) error {
	stays := map[string]bool{}
	for _, key := range prune.Signatures(model.Graphs...) {
		stays[key] = true
	}
	// A new default signature has only the name of the old one.
	if options.As != "" && (len(options.Outputs) > 0 || len(options.Signatures) > 0 && !slices.Contains(options.Signatures, loader.DefaultSignature)) {
		delete(stays, loader.DefaultSignature)
	}
	if !slices.ContainsFunc(before, func(key string) bool { return !stays[key] }) {
		return nil
	}
	dropped, err := serve.FilterWarmup(model, func(key string) bool { return stays[key] })
	l.count(dropWarmup, dropped)
	return err
}
