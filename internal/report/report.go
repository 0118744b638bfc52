// Package report writes a run's result in each output format.
package report

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/knvet/knvet/internal/finding"
)

// Options are what a format may need to know of its destination.
type Options struct{ Colour bool }

// Format is one way to write a result.
type Format struct {
	Name string
	// write may leave errors to the writer, which keeps the first.
	write func(w *bufio.Writer, result *finding.Result, options Options) error
}

// Formats lists them all, the default first.
var Formats = []Format{
	{"text", writeText},
	{"short", writeShort},
	{"json", writeJSON},
}

// Write writes the result.
func (f Format) Write(w io.Writer, result *finding.Result, options Options) error {
	buffered := bufio.NewWriter(w)
	if err := f.write(buffered, result, options); err != nil {
		return err
	}
	return buffered.Flush()
}

func writeJSON(w *bufio.Writer, result *finding.Result, _ Options) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
