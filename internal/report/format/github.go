package format

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// mostAnnotations is how many errors, and how many warnings, GitHub shows of one step. The log has them all.
const mostAnnotations = 10

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub gives a workflow command a finding, which GitHub Actions shows on the line.
func writeGitHub(w *bufio.Writer, result *diag.Result, _ Options) error {
	findings, pathOf := result.Findings, repositoryPaths()
	if s := result.Summary; max(s.Errors, s.Warnings) > mostAnnotations {
		// A job has a limit too, which the first annotations use up.
		findings = errorsFirst(findings)
		_, _ = fmt.Fprintf(w, "::notice title=knvet::knvet found %s and %s. GitHub annotates the first %d of each, and this step's log has them all.\n",
			Count(s.Errors, "error"), Count(s.Warnings, "warning"), mostAnnotations)
	}
	if lines := caveats(result.Summary); len(lines) > 0 {
		_, _ = fmt.Fprintf(w, "::notice title=knvet::%s\n", commandData.Replace(strings.Join(lines, "\n")))
	}
	for _, f := range findings {
		properties := "title=" + commandProperty.Replace(strings.TrimSpace(fmt.Sprintf("knvet %s %s", f.Rule, f.Code)))
		if f.File != "" {
			properties += ",file=" + commandProperty.Replace(Sanitize(pathOf(f.File)))
		}
		if f.Line > 0 {
			properties += fmt.Sprintf(",line=%d,col=%d", f.Line, f.Column)
		}
		// The log shows no properties, so the message names the place too.
		lines := append([]string{headline(f)}, details(f)...)
		for i := range lines {
			lines[i] = clip(lines[i], longestLine)
		}
		_, _ = fmt.Fprintf(w, "::%s %s::%s\n", f.Severity, properties, commandData.Replace(strings.Join(lines, "\n")))
	}
	return nil
}

func writeGitHubFailure(w *bufio.Writer, message string, _ Options) error {
	_, err := fmt.Fprintf(w, "::error title=knvet::%s\n", commandData.Replace(message))
	return err
}
