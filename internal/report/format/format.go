// Package format writes a run's result in each output format.
package format

import (
	"bufio"
	"io"

	"github.com/knvet/knvet/internal/diag"
)

// Options are what a format may need to know of its destination.
type Options struct {
	Colour bool
	// Version is knvet's own.
	Version string
}

// Format is one way to write a result.
type Format struct {
	Name string
	// HasSummary is set if the output holds the summary's notes.
	HasSummary bool
	// write may leave errors to the writer, which keeps the first.
	write func(w *bufio.Writer, result *diag.Result, options Options) error
}

// Formats lists them all, the default first.
var Formats = []Format{
	{"text", true, writeText},
	{"short", false, writeShort},
	{"json", true, func(w *bufio.Writer, result *diag.Result, _ Options) error { return WriteJSON(w, result) }},
	{"sarif", false, writeSARIF},
	{"junit", false, writeJUnit},
	{"github", false, writeGitHub},
}

// Write writes the result.
func (f Format) Write(w io.Writer, result *diag.Result, options Options) error {
	buffered := bufio.NewWriter(w)
	if err := f.write(buffered, result, options); err != nil {
		return err
	}
	return buffered.Flush()
}
