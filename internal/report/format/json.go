package format

import (
	"bufio"

	"github.com/knvet/knvet/internal/diag"
)

// The JSON form of a run is part of the command's contract: add fields, and never rename one.
type (
	jsonResult struct {
		Findings []jsonFinding `json:"findings"`
		*diag.Result
	}
	jsonFinding struct {
		Rule     diag.RuleID   `json:"rule"`
		Code     diag.Code     `json:"code,omitempty"`
		Aliases  []diag.Code   `json:"aliases,omitempty"`
		Severity diag.Severity `json:"severity"`
		Message  string        `json:"message"`
		Help     string        `json:"help,omitempty"`
		jsonLocation
		Field    string         `json:"field,omitempty"`
		Resource *diag.Resource `json:"resource,omitempty"`
		Clusters []string       `json:"clusters,omitempty"`
		Syncs    []string       `json:"syncs,omitempty"`
		Blocks   diag.Blocks    `json:"blocks,omitempty"`
		Related  []jsonRelated  `json:"related,omitempty"`
	}
	jsonLocation struct {
		File      string `json:"file,omitempty"`
		Line      int    `json:"line,omitempty"`
		Column    int    `json:"column,omitempty"`
		EndLine   int    `json:"endLine,omitempty"`
		EndColumn int    `json:"endColumn,omitempty"`
	}
	jsonRelated struct {
		Message string `json:"message"`
		jsonLocation
	}
)

func writeResultJSON(w *bufio.Writer, result *diag.Result, _ Options) error {
	findings := make([]jsonFinding, len(result.Findings))
	for i, f := range result.Findings {
		findings[i] = jsonFindingOf(f)
	}
	return WriteJSON(w, jsonResult{Findings: findings, Result: result})
}

func jsonFindingOf(f diag.Finding) jsonFinding {
	made := jsonFinding{
		Rule: f.Rule, Code: f.Code, Aliases: f.Aliases, Severity: f.Severity, Message: f.Message, Help: f.Help,
		jsonLocation: jsonLocationOf(f.Location), Field: f.Path.String(), Resource: f.Resource,
		Clusters: f.Clusters, Syncs: f.Syncs, Blocks: f.Blocks,
	}
	for _, related := range f.Related {
		made.Related = append(made.Related, jsonRelated{related.Message, jsonLocationOf(related.Location)})
	}
	return made
}

func jsonLocationOf(l diag.Location) jsonLocation {
	return jsonLocation{File: l.File, Line: l.Line, Column: l.Column, EndLine: l.EndLine, EndColumn: l.EndColumn}
}
