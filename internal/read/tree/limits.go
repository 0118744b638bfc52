package tree

import (
	"bytes"
	"fmt"
)

// The limits on one document.
const (
	MaxBytes = 32 << 20
	// MaxValues is counted before parsing, by the marks that can start a value:
	// line ends, commas, dashes and opening brackets.
	MaxValues = 2_000_000
	MaxDepth  = 500
	// MaxAliasNodes and MaxAliasBytes bound what aliases add to a document.
	MaxAliasNodes = 100_000
	MaxAliasBytes = 16 << 20
)

// LimitError says that input is past one of knvet's limits.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var (
	errTooLarge       = LimitError(fmt.Sprintf("a document is larger than the limit of %d MiB", MaxBytes>>20))
	errTooManyValues  = LimitError(fmt.Sprintf("a document has more than the limit of %d lines and values", MaxValues))
	errTooDeep        = LimitError(fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth))
	errTooManyAliases = LimitError(fmt.Sprintf("aliases expand past the limit of %d nodes or %d MiB", MaxAliasNodes, MaxAliasBytes>>20))
)

func checkSize(data []byte) error {
	if len(data) > MaxBytes {
		return errTooLarge
	}
	if len(data) <= MaxValues {
		return nil
	}
	values := -bytes.Count(data, []byte("\r\n")) - bytes.Count(data, []byte(",\n"))
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "- ", "? ", "[", "{"} {
		values += bytes.Count(data, []byte(mark))
	}
	if values > MaxValues {
		return errTooManyValues
	}
	return nil
}
