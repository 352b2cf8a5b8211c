package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			URI     string      `json:"informationUri"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	} `json:"invocations"`
	Results []sarifResult `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    [1]sarifLocation  `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
	Properties   struct {
		Breaks  []string `json:"breaks,omitempty"`
		Witness string   `json:"witness,omitempty"`
	} `json:"properties,omitzero"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

const ownFingerprint = "opcompat/v1"

// SARIF writes a SARIF 2.1.0 log as GitHub's code scanning needs it. That
// rejects a result with no file and line, and opens an alert for a suppressed
// one, so a waived finding is no result but a notification.
func SARIF(w io.Writer, f Findings) error {
	run := sarifRun{Results: []sarifResult{}}
	used, copies, notes := map[string]bool{}, map[string]int{}, f.summaryLines()
	for _, item := range f.ranked() {
		if item.Level == LevelWaived {
			notes = append(notes, fmt.Sprintf("%s [%s]. %s", item.headline(), item.Rule, item.reasonLine()))
			continue
		}
		used[item.Rule], item.File = true, cmp.Or(item.File, f.Anchor, "opcompat.yaml")
		result := sarifResultOf(item)
		// Code scanning reads only this fingerprint. Without it, upload-sarif hashes the
		// line, and findings on one line become one alert.
		identity := result.Fingerprints[ownFingerprint]
		copies[identity]++
		result.Fingerprints["primaryLocationLineHash"] = fmt.Sprintf("%.16s:%d", identity, copies[identity])
		run.Results = append(run.Results, result)
	}
	driver := &run.Tool.Driver
	driver.Name, driver.URI, driver.Rules = "opcompat", "https://github.com/opcompat/opcompat", []sarifRule{}
	driver.Version = f.Build
	for _, r := range f.Rules {
		if used[r.ID] {
			driver.Rules = append(driver.Rules, sarifRule{
				r.ID, sarifMessage(r.Summary), sarifMessage(r.Summary + " " + r.Why), sarifMessage(strings.TrimSpace(r.Why + " " + r.Avoid)),
			})
		}
	}
	invocation := &run.Invocations[0]
	invocation.Successful = true // the analysis ran, whatever it found
	for _, line := range slices.Compact(notes) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifMessage(words.Printable(line))})
	}
	return JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifResultOf(item Finding) sarifResult {
	parts := []string{item.Rule, item.Op, item.Subject, item.Message}
	if item.Model != "" {
		parts = append(parts, repositoryPath(item.Model))
	}
	identity := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	result := sarifResult{
		RuleID: item.Rule, Level: "note", Message: sarifMessage(item.fullText()),
		Fingerprints: map[string]string{ownFingerprint: fmt.Sprintf("%x", identity[:16])},
	}
	result.Properties.Witness = item.Witness
	if len(item.Directions) > 0 {
		result.Properties.Breaks = item.Directions
	}
	switch {
	case item.Fails:
		result.Level = "error"
	case item.Level == LevelWarning:
		result.Level = "warning"
	}
	uri := url.URL{Path: repositoryPath(item.File)}
	if filepath.IsAbs(filepath.FromSlash(uri.Path)) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	at := &result.Locations[0].Physical
	at.Artifact.URI, at.Region.StartLine = uri.String(), max(item.Line, 1)
	return result
}

// sarifMessage escapes what viewers would take for a placeholder or a link
// (sections 3.11.5 and 3.11.6 of the standard).
func sarifMessage(text string) sarifText {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text}
}
