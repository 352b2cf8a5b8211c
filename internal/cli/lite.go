package cli

import (
	"errors"

	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) diffLite(args []string, chosen format, exitCode bool) error {
	step, err := registries.DiffLite(args[0], args[1], args[2:])
	if err == nil {
		err = a.writeLiteSteps(chosen, report.LiteSteps{Steps: []registries.LiteStep{step}, Forms: len(args) > 2})
	}
	if err == nil && exitCode && len(step.Ops) > 0 {
		return errFailed
	}
	return err
}

func (a *app) liteHistory(query registries.HistoryQuery, chosen format) error {
	steps, err := registries.LiteHistory(query)
	if err != nil {
		return err
	}
	return a.writeLiteSteps(chosen, report.LiteSteps{Steps: steps, Forms: query.Op != "" && query.Part == ""})
}

func (a *app) writeLiteSteps(chosen format, steps report.LiteSteps) error {
	switch chosen {
	case textFormat:
		return steps.Text(a.stdout, a.style())
	case jsonFormat:
		return steps.JSON(a.stdout)
	}
	return errors.New("the history of TensorFlow Lite comes as text or JSON")
}
