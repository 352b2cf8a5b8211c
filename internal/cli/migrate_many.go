package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
)

func (c *migrateCommand) isMany(args []string) bool { return c.outDir != "" || c.list.many(args) }

// models returns those of every shard. With --out-dir, "-" stands for a list.
func (c *migrateCommand) names(args []string) ([]string, error) {
	names, err := c.list.all(args)
	at := slices.Index(args, "-")
	if err != nil || at < 0 || c.outDir == "" {
		return names, err
	}
	listed, err := c.list.read("-")
	return slices.Replace(names, at, at+1, listed...), err
}

func (c *migrateCommand) many(cmd *cobra.Command, migrator *models.Migrator, args []string) error {
	names, err := c.names(args)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("format") {
		*c.format = jsonFormat
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	// A model whose report nobody reads could have a caveat that nobody hears of.
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()

	c.list.whole = fleet.NewList(names, c.list.shard.Count)
	total := len(c.list.shard.Pick(names))
	bar := c.progress(max(total, 1), "migrating")
	outcomes := map[models.Outcome]int{}
	var writeErr error
	err = migrator.MigrateShard(ctx, names, c.list.shard, c.outDir, c.jobs, func(m models.Migration) {
		outcomes[m.Outcome]++
		_ = bar.Clear()
		if writeErr == nil {
			if writeErr = c.write(m, true); writeErr != nil {
				abandon()
			}
		}
		_ = bar.Add(1)
	})
	if err = errors.Join(err, writeErr); err != nil {
		return err
	}
	failed, refused := outcomes[models.Failed], outcomes[models.Refused]
	if failed > 0 {
		c.say("opcompat: ", words.Fraction(failed, total, "model")+" failed\nThe report has the error of each.")
	}
	var tallies []tally
	for _, outcome := range []models.Outcome{models.Migrated, models.Planned, models.Skipped, models.Refused, models.Failed} {
		tallies = append(tallies, tally{outcomes[outcome], string(outcome)})
	}
	c.list.totals(tallies...)
	return worstOf(failed, refused)
}
