// Package linediff compares two texts line by line.
package linediff

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Op says on which sides a line is. Its value is the line's marker in a unified diff.
type Op byte

// The operations.
const (
	Kept    Op = ' '
	Removed Op = '-'
	Added   Op = '+'
)

// Line is a changed line, or one of the three on either side of it.
type Line struct {
	Op   Op
	Text string
	// Old and New count from 1. On the side that lacks the line, they give the line that follows.
	Old, New int
}

// Hunks returns the runs of lines that differ, with their context. It takes O(n log n) time.
func Hunks(before, after string) (hunks [][]Line) {
	const headerLines = 3
	unified := strings.Split(string(diff.Diff("", terminated(before), "", terminated(after))), "\n")
	if len(unified) <= headerLines {
		return nil
	}
	var next Line
	for _, text := range unified[headerLines : len(unified)-1] {
		if text[0] == '@' {
			// The library writes this line, so it has that form.
			_, _ = fmt.Sscanf(text, "@@ -%d,%d +%d", &next.Old, new(int), &next.New)
			next.Old, next.New = max(next.Old, 1), max(next.New, 1)
			hunks = append(hunks, nil)
			continue
		}
		next.Op, next.Text = Op(text[0]), text[1:]
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], next)
		if next.Op != Added {
			next.Old++
		}
		if next.Op != Removed {
			next.New++
		}
	}
	return hunks
}

func terminated(text string) []byte {
	if text == "" || strings.HasSuffix(text, "\n") {
		return []byte(text)
	}
	return []byte(text + "\n")
}
