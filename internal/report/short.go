package report

import (
	"bufio"
	"fmt"

	"github.com/knvet/knvet/internal/finding"
)

func writeShort(w *bufio.Writer, result *finding.Result, _ Options) error {
	for _, f := range result.Findings {
		if _, err := fmt.Fprintln(w, headline(f)); err != nil {
			return err
		}
	}
	return nil
}
