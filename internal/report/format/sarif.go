package format

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// sarifFingerprint is not GitHub's primaryLocationLineHash: its upload action
// computes that from the source, and warns of every value that differs.
const sarifFingerprint = "knvetIdentity/v1"

func writeSARIF(w *bufio.Writer, result *diag.Result, options Options) error {
	run := sarifRun{
		ColumnKind: "unicodeCodePoints", Results: []sarifResult{},
		Invocations: []sarifInvocation{{Successful: !result.Incomplete}},
	}
	run.Tool.Driver = sarifDriver{Name: "knvet", Version: options.Version, InformationURI: "https://github.com/knvet/knvet"}
	indexes := map[string]int{}
	for i, rule := range analysis.All() {
		indexes[string(rule.ID)], run.Tool.Driver.Rules = i, append(run.Tool.Driver.Rules, describeRule(rule))
	}
	pathOf, repeats := repositoryPaths(), map[diag.Identity]int{}
	for _, f := range result.Findings {
		path := pathOf(f.File)
		id := f.Identity(path)
		repeats[id]++
		identity, err := json.Marshal(id)
		if err != nil {
			return err
		}
		digest := sha256.Sum256(identity)
		run.Results = append(run.Results, sarifResult{
			RuleID: string(f.Rule), RuleIndex: indexes[string(f.Rule)], Level: f.Severity, Message: sarifMessage(f),
			Locations:    []sarifLocation{locationOf(f, path)},
			Fingerprints: map[string]string{sarifFingerprint: fmt.Sprintf("%x:%d", digest[:12], repeats[id])},
		})
	}
	return WriteJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

func describeRule(rule *analysis.Rule) sarifRule {
	described := sarifRule{
		ID: string(rule.ID), Name: string(rule.ID), Short: sarifText{Text: rule.Summary()}, Full: sarifText{Text: rule.Summary()},
		Help: sarifText{Text: rule.Doc, Markdown: RuleMarkdown(rule)},
	}
	// GitHub takes at most 1,024 characters.
	if doc := strings.Join(strings.Fields(rule.Doc), " "); len(doc) <= 1024 {
		described.Full.Text = doc
	}
	described.Default.Level, described.Properties.Tags = rule.Severity, rule.Codes()
	return described
}

// sarifMessage escapes what a viewer would take for a placeholder or a link.
func sarifMessage(f diag.Diagnostic) sarifText {
	text := strings.Join(append([]string{Sanitize(Label(f) + ": " + f.Message)}, details(f)...), "\n")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

// locationOf always gives a line, as GitHub refuses a result without a place.
func locationOf(f diag.Diagnostic, path string) (location sarifLocation) {
	location.Physical.Artifact.URI = (&url.URL{Path: path}).String()
	location.Physical.Region.Line, location.Physical.Region.Column = max(f.Line, 1), max(f.Column, 1)
	return location
}

// The parts of SARIF 2.1.0 that knvet writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version,omitempty"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Name    string    `json:"name"`
		Short   sarifText `json:"shortDescription"`
		Full    sarifText `json:"fullDescription"`
		Help    sarifText `json:"help"`
		Default struct {
			Level diag.Severity `json:"level"`
		} `json:"defaultConfiguration"`
		Properties struct {
			Tags []diag.Code `json:"tags,omitempty"`
		} `json:"properties"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        diag.Severity     `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)
