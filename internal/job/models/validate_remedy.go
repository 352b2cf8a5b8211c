package models

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// remedy tries to migrate a model that needs it, and returns the command that
// worked, or "". The model is pruned already.
func remedy(m *graph.Model, findings []graph.Finding, against string, target *registry.Registry, options ValidateOptions, how graph.ValidateOptions) string {
	needed := slices.ContainsFunc(findings, func(f graph.Finding) bool {
		return f.IsError() || f.Rule == graph.DeprecatedOp || f.Rule == graph.DefaultDiffers || f.Rule == graph.LoaderFails
	})
	if !needed || m.Path == "-" || against == "-" {
		return ""
	}
	engine := migrate.Options{Known: how.Known(), From: how.From, Device: options.Device, Loader: options.Loader}
	command := append([]string{"opcompat", "migrate", m.Path, "--to", against}, options.flags()...)
	for _, more := range [][]string{nil, {"--repair"}, {"--as", string(migrate.AsSavedModel)}} {
		if engine.Repair = slices.Contains(more, "--repair"); slices.Contains(more, "--as") {
			if engine.As = migrate.AsSavedModel; m.Kind != graph.SavedModel || !slices.ContainsFunc(findings, func(f graph.Finding) bool { return f.Rule == graph.BrokenCheckpoint }) {
				break
			}
		}
		command := slices.Concat(command, more)
		if migrate.Works(context.Background(), m, target, engine) {
			for i, word := range command {
				command[i] = words.Shell(word)
			}
			return strings.Join(command, " ") + " -o OUTPUT"
		}
	}
	return ""
}

// flags spells the options that migrate shares.
func (o ValidateOptions) flags() (flags []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, flag, value)
			}
		}
	}
	add("--extra-ops", o.ExtraOps...)
	if o.GraphDefVersion != 0 {
		add("--graph-def-version", strconv.Itoa(o.GraphDefVersion))
	}
	add("--from", o.From...)
	add("--device", strings.ToLower(string(o.Device)))
	add("--loader", string(o.Loader))
	if o.Tags != nil {
		flags = append(flags, "--tags", strings.Join(o.Tags, ","))
	}
	add("--signature", o.Signatures...)
	add("--outputs", o.Outputs...)
	if add("--custom-op", o.CustomOps...); o.Flex {
		flags = append(flags, "--flex")
	}
	return flags
}
