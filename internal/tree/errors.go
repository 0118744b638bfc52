package tree

import (
	"regexp"
	"strconv"
	"strings"
)

// The limits on one document.
const (
	MaxBytes = 32 << 20
	MaxDepth = 500
	// MaxAliasNodes and MaxAliasBytes bound what aliases add to a document.
	MaxAliasNodes = 100_000
	MaxAliasBytes = 16 << 20
)

// LimitError says that input is past one of knvet's limits.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// SyntaxError says why a document does not parse. It never quotes the
// document, which may hold a secret.
type SyntaxError struct {
	Position
	Problem string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return "line " + strconv.Itoa(int(e.Line)) + ": " + e.Problem
}

// AliasCycle is the Problem of a document that has no end.
const AliasCycle = "an alias refers to a value that contains it"

// parserProblems are the errors whose line the YAML library counts from 0.
var parserProblems = []string{
	"did not find expected key", "did not find expected node content", "did not find expected '-'",
	"did not find expected ','", "did not find expected <document start>", "found undefined tag handle",
}

func fromYAMLError(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(problem, "exceeded max depth") {
		return errTooDeep
	}
	line := 0
	if parts := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(problem); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		problem = parts[2]
	}
	for _, prefix := range parserProblems {
		if line > 0 && strings.HasPrefix(problem, prefix) {
			line++
		}
	}
	if strings.HasPrefix(problem, "unknown anchor") {
		problem = "an alias names no anchor of this document"
	}
	return &SyntaxError{Position: Position{Line: int32(line)}, Problem: problem}
}

var errTooDeep = LimitError("nested deeper than the limit of " + strconv.Itoa(MaxDepth) + " levels")
