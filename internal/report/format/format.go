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
	// OffersFixes is set if it tells of repairs, and so must know which would be declined.
	OffersFixes bool
	// write may leave errors to the writer, which keeps the first.
	write func(w *bufio.Writer, result *diag.Result, options Options) error
	// writeFailure is nil if the message on stderr is enough.
	writeFailure func(w *bufio.Writer, message string, options Options) error
}

// Formats lists them all, the default first.
var Formats = []Format{
	{Name: "text", HasSummary: true, OffersFixes: true, write: writeText},
	{Name: "short", write: writeShort},
	{Name: "json", HasSummary: true, write: writeResultJSON},
	{Name: "sarif", OffersFixes: true, write: writeSARIF, writeFailure: writeSARIFFailure},
	{Name: "junit", write: writeJUnit, writeFailure: writeJUnitFailure},
	{Name: "github", write: writeGitHub, writeFailure: writeGitHubFailure},
	{Name: "gitlab", write: writeGitLab, writeFailure: writeGitLabFailure},
	{Name: "markdown", HasSummary: true, write: writeComment, writeFailure: writeCommentFailure},
}

// WriteFailure writes a report that says why knvet could not run, if the format has one.
func (f Format) WriteFailure(w io.Writer, failure error, options Options) error {
	if f.writeFailure == nil {
		return nil
	}
	buffered := bufio.NewWriter(w)
	if err := f.writeFailure(buffered, Sanitize("knvet could not run: "+failure.Error()), options); err != nil {
		return err
	}
	return buffered.Flush()
}

// Write writes the result. It adds a note to the summary if the format's reader will not see all findings.
func (f Format) Write(w io.Writer, result *diag.Result, options Options) error {
	buffered := bufio.NewWriter(w)
	if err := f.write(buffered, result, options); err != nil {
		return err
	}
	return buffered.Flush()
}
