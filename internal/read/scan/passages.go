package scan

import (
	"bytes"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Passage is a line of a file, with the lines that are indented below it.
type Passage struct {
	File *manifest.File
	Text string
}

// Passages returns those whose first line has a word outside a comment, in any file, be it a manifest or not.
func (x *Index) Passages(word string) []Passage {
	return x.passages.Get(word, func() (passages []Passage) {
		for _, file := range x.files {
			text := file.Data
			if text == nil && !x.excluded(file) {
				text, _ = x.from.ReadFile(file.Absolute)
			}
			if bytes.Contains(text, []byte(word)) {
				passages = append(passages, passagesIn(file, string(text), word)...)
			}
		}
		return passages
	})
}

func passagesIn(file *manifest.File, text, word string) (passages []Passage) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, "#")
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		if !strings.Contains(lines[start], word) {
			continue
		}
		for end < len(lines) && indent(lines[end]) > indent(lines[start]) {
			end++
		}
		passages = append(passages, Passage{file, strings.Join(lines[start:end], "\n")})
	}
	return passages
}
