package report

import (
	"bufio"
	"fmt"

	"github.com/knvet/knvet/internal/finding"
)

// writeShort gives one line a finding, in the form that editors jump from.
func writeShort(w *bufio.Writer, result *finding.Result, _ Options) error {
	for _, f := range result.Findings {
		line := fmt.Sprintf("%s %s: %s", f.Severity, Label(f), f.Message)
		if f.File != "" {
			line = position(f) + ": " + line
		}
		if _, err := fmt.Fprintln(w, Inert(line)); err != nil {
			return err
		}
	}
	return nil
}
