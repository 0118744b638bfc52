package format

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// writeGitHub gives a workflow command a finding, which GitHub Actions shows on the line.
func writeGitHub(w *bufio.Writer, result *diag.Result, _ Options) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	pathOf := repositoryPaths()
	for _, f := range result.Findings {
		properties := "title=" + property.Replace(strings.TrimSpace(fmt.Sprintf("knvet %s %s", f.Rule, f.Code)))
		if f.File != "" {
			properties += ",file=" + property.Replace(Sanitize(pathOf(f.File)))
		}
		if f.Line > 0 {
			properties += fmt.Sprintf(",line=%d,col=%d", f.Line, f.Column)
		}
		// The log shows no properties, so the message names the place too.
		message := strings.Join(append([]string{headline(f)}, details(f)...), "\n")
		if _, err := fmt.Fprintf(w, "::%s %s::%s\n", f.Severity, properties, data.Replace(message)); err != nil {
			return err
		}
	}
	return nil
}
