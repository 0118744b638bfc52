package format

import (
	"bufio"
	"fmt"

	"github.com/knvet/knvet/internal/diag"
)

func writeShort(w *bufio.Writer, result *diag.Result, _ Options) error {
	for _, f := range result.Findings {
		if _, err := fmt.Fprintln(w, headline(f)); err != nil {
			return err
		}
	}
	return nil
}
