package tree

import (
	"bytes"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
)

// SyntaxError says why a document does not parse. It never quotes the
// document, which may hold a secret.
type SyntaxError struct {
	diag.Position
	Problem string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return "line " + strconv.Itoa(int(e.Line)) + ": " + e.Problem
}

// Problems that knvet itself finds.
const (
	AliasCycle = "an alias refers to a value that contains it"
	// TextAfterEnd follows a line of ..., a lone carriage return and ---, or a first line that is indented too far.
	TextAfterEnd = "text follows the end of the document, and appliers would skip it"
)

// searchBytes is the largest document in which a fault's line is searched for.
const searchBytes = 2 << 20

// explain turns an error of the YAML library into one of this package's.
func explain(data []byte, err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(problem, "exceeded max depth") {
		return errTooDeep
	}
	line := 0
	if rest, numbered := strings.CutPrefix(problem, "line "); numbered {
		number, text, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		problem = text
	}
	if len(data) <= searchBytes {
		line = firstFailingLine(data, line, err)
	}
	if strings.HasPrefix(problem, "unknown anchor") {
		problem = "an alias names no anchor of this document"
	}
	return &SyntaxError{Position: diag.Position{Line: int32(line)}, Problem: problem}
}

// firstFailingLine finds the shortest start of the document that fails in the
// same way. The library's own line, which is never past that, is often that of
// the enclosing block, or missing.
func firstFailingLine(data []byte, from int, failure error) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		ends = append(ends, end)
	}
	skipped := min(max(from, 1), len(ends)) - 1
	return skipped + 1 + sort.Search(len(ends)-skipped-1, func(i int) bool {
		start := data[:ends[skipped+i]]
		if strings.Contains(failure.Error(), "UTF-8") {
			return !utf8.Valid(start)
		}
		_, err := decode(start)
		return err != nil && err.Error() == failure.Error()
	})
}
