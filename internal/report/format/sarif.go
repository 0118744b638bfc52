package format

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// sarifFingerprint is not GitHub's primaryLocationLineHash: its upload action
// computes that from the source, and warns of every value that differs.
const sarifFingerprint = "knvetIdentity/v1"

// GitHub refuses an upload with more results, or more bytes once it is compressed. It shows only the most severe shownResults.
const (
	mostResults    = 25_000
	mostCompressed = 10_000_000
	shownResults   = 5_000
)

func writeSARIF(w *bufio.Writer, result *diag.Result, options Options) error {
	findings := result.Findings
	if len(findings) > shownResults {
		findings = errorsFirst(findings)
	}
	for kept := min(len(findings), mostResults); ; kept /= 2 {
		run, err := sarifRunOf(findings[:kept], options)
		if err != nil {
			return err
		}
		notes := sarifLimitNotes(kept, len(findings))
		messages := slices.Concat(notes, caveats(result.Summary))
		run.Invocations = []sarifInvocation{invocation(!result.Incomplete, diag.Warning, messages...)}
		var text bytes.Buffer
		if err := run.write(&text); err != nil {
			return err
		}
		if text.Len() <= mostCompressed || compressedSize(text.Bytes()) <= mostCompressed {
			result.Summary.Notes = slices.Concat(result.Summary.Notes, notes)
			_, err := text.WriteTo(w)
			return err
		}
		findings = errorsFirst(findings)
	}
}

func sarifLimitNotes(kept, all int) (notes []string) {
	if kept < all {
		notes = append(notes, fmt.Sprintf("the report holds %d of %d findings, errors first, as GitHub refuses a larger one; --output json has them all", kept, all))
	}
	if kept > shownResults {
		notes = append(notes, fmt.Sprintf("GitHub shows only %d of the report's %d findings, errors first", shownResults, kept))
	}
	return notes
}

func compressedSize(data []byte) int {
	var compressed bytes.Buffer
	// Writing to memory cannot fail.
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return compressed.Len()
}

func writeSARIFFailure(w *bufio.Writer, message string, options Options) error {
	run, err := sarifRunOf(nil, options)
	if err != nil {
		return err
	}
	run.Invocations = []sarifInvocation{invocation(false, diag.Error, message)}
	return run.write(w)
}

func invocation(successful bool, level diag.Severity, messages ...string) sarifInvocation {
	made := sarifInvocation{Successful: successful}
	for _, message := range messages {
		made.Notifications = append(made.Notifications, sarifNotification{level, plainSARIF(message)})
	}
	return made
}

func (r sarifRun) write(w io.Writer) error {
	return WriteJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{r}})
}

func sarifRunOf(findings []diag.Finding, options Options) (sarifRun, error) {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "knvet", Version: options.Version, InformationURI: "https://github.com/knvet/knvet"}
	indexes := map[string]int{}
	for i, rule := range analysis.All() {
		indexes[string(rule.ID)], run.Tool.Driver.Rules = i, append(run.Tool.Driver.Rules, describeRule(rule))
	}
	pathOf, repeats := repositoryPaths(), map[diag.Identity]int{}
	for _, f := range findings {
		path := pathOf(f.File)
		id := f.Identity(path)
		repeats[id]++
		identity, err := json.Marshal(id)
		if err != nil {
			return run, err
		}
		digest := sha256.Sum256(identity)
		run.Results = append(run.Results, sarifResult{
			RuleID: string(f.Rule), RuleIndex: indexes[string(f.Rule)], Level: f.Severity, Message: sarifMessage(f),
			Locations:    []sarifLocation{locationOf(f, path)},
			Fingerprints: map[string]string{sarifFingerprint: fmt.Sprintf("%x:%d", digest[:12], repeats[id])},
		})
	}
	return run, nil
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

func sarifMessage(f diag.Finding) sarifText {
	return plainSARIF(strings.Join(append([]string{Sanitize(Label(f) + ": " + f.Message)}, details(f)...), "\n"))
}

// plainSARIF escapes what a viewer would take for a placeholder or a link.
func plainSARIF(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

// locationOf always gives a line, as GitHub refuses a result without a place.
func locationOf(f diag.Finding, path string) (location sarifLocation) {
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
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   diag.Severity `json:"level"`
		Message sarifText     `json:"message"`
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
