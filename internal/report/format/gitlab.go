package format

import (
	"bufio"

	"github.com/knvet/knvet/internal/diag"
)

// The parts of GitLab's Code Quality report that it reads.
type (
	gitLabIssue struct {
		Description string         `json:"description"`
		CheckName   string         `json:"check_name"`
		Fingerprint string         `json:"fingerprint"`
		Severity    string         `json:"severity"`
		Location    gitLabLocation `json:"location"`
	}
	gitLabLocation struct {
		Path  string      `json:"path"`
		Lines gitLabLines `json:"lines"`
	}
	gitLabLines struct {
		Begin int `json:"begin"`
	}
)

// writeGitLab writes the report that a merge request shows on its lines.
func writeGitLab(w *bufio.Writer, result *diag.Result, _ Options) error {
	issues := []gitLabIssue{}
	pathOf, seen := repositoryPaths(), fingerprints{}
	for _, f := range result.Findings {
		path, description := pathOf(f.File), Label(f)+": "+f.Message
		if f.Help != "" {
			description += "; help: " + f.Help
		}
		issues = append(issues, gitLabIssue{
			Description: Sanitize(description),
			CheckName:   string(f.Rule),
			Fingerprint: seen.next(f, path),
			Severity:    gitLabSeverity(f),
			Location:    gitLabLocation{Path: path, Lines: gitLabLines{Begin: max(f.Line, 1)}},
		})
	}
	return WriteJSON(w, issues)
}

func gitLabSeverity(f diag.Finding) string {
	switch {
	case f.Severity == diag.Warning:
		return "minor"
	case f.Blocks == diag.BlocksSync:
		return "critical"
	default:
		return "major"
	}
}

// writeGitLabFailure gives one issue, since GitLab would take an empty report to say that all are fixed.
func writeGitLabFailure(w *bufio.Writer, message string, _ Options) error {
	return WriteJSON(w, []gitLabIssue{{
		Description: message,
		CheckName:   "knvet",
		Fingerprint: "could-not-run",
		Severity:    "blocker",
		Location:    gitLabLocation{Path: ".", Lines: gitLabLines{Begin: 1}},
	}})
}
