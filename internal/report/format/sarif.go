package format

import (
	"bufio"
	"bytes"
	"compress/gzip"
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
		run := sarifRunOf(findings[:kept], options)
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
	run := sarifRunOf(nil, options)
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

func sarifRunOf(findings []diag.Finding, options Options) sarifRun {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "knvet", Version: options.Version, InformationURI: "https://github.com/knvet/knvet"}
	indexes := map[string]int{}
	for i, rule := range analysis.All() {
		indexes[string(rule.ID)], run.Tool.Driver.Rules = i, append(run.Tool.Driver.Rules, describeRule(rule))
	}
	pathOf, seen := repositoryPaths(), fingerprints{}
	for _, f := range findings {
		path := pathOf(f.File)
		run.Results = append(run.Results, sarifResult{
			RuleID: string(f.Rule), RuleIndex: indexes[string(f.Rule)], Level: f.Severity, Message: sarifMessage(f),
			Locations:    []sarifLocation{locationOf(path, f.Range)},
			Related:      relatedLocations(f, pathOf),
			Fixes:        sarifFixes(f, path),
			Fingerprints: map[string]string{sarifFingerprint: seen.next(f, path)},
		})
	}
	return run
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
func locationOf(path string, r diag.Range) (location sarifLocation) {
	location.Physical.Artifact, location.Physical.Region = artifactAt(path), regionOf(r)
	return location
}

func artifactAt(path string) sarifArtifact {
	return sarifArtifact{URI: (&url.URL{Path: path}).String()}
}

func regionOf(r diag.Range) sarifRegion {
	return sarifRegion{Line: max(r.Line, 1), Column: max(r.Column, 1), EndLine: r.EndLine, EndColumn: r.EndColumn}
}

func relatedLocations(f diag.Finding, pathOf func(string) string) (locations []sarifLocation) {
	for _, related := range f.Related {
		location := locationOf(pathOf(related.File), related.Range)
		location.ID, location.Message = len(locations)+1, new(plainSARIF(Sanitize(related.Message)))
		locations = append(locations, location)
	}
	return locations
}

func sarifFixes(f diag.Finding, path string) []sarifFix {
	if f.Fix == nil || len(f.Fix.Edits) == 0 {
		return nil
	}
	change := sarifChange{Artifact: artifactAt(path)}
	for _, edit := range f.Fix.Edits {
		replacement := sarifReplacement{Deleted: regionOf(edit.Range)}
		if edit.Text != "" {
			replacement.Inserted = &sarifText{Text: edit.Text}
		}
		change.Replacements = append(change.Replacements, replacement)
	}
	description := "Delete the field"
	if f.Fix.Action == diag.Quote {
		description = "Put the value in quotes"
	}
	return []sarifFix{{Description: sarifText{Text: description}, Changes: []sarifChange{change}}}
}
