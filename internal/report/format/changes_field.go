package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/linediff"
)

const (
	// pathIndent comes before a field's path, and valueIndent between a marker and a value.
	pathIndent  = "    "
	valueIndent = "     "
	// mostValueLines is how much of one field is shown.
	mostValueLines = 200
	// Of a line longer than longValue, only the changed part is shown, with valueContext bytes around it.
	longValue    = 240
	valueContext = 40
)

// fieldLines gives a field's path, and below it the old and the new value.
func fieldLines(field diag.FieldChange) []string {
	path := pathIndent + field.Path.String()
	if reflect.DeepEqual(field.Old, field.New) {
		return []string{path + ": changed, and the value is hidden"}
	}
	lines := valueLines(field.Old, field.New)
	if rest := len(lines) - mostValueLines; rest > 0 {
		more := fmt.Sprintf(" %s… and %s; vet --output json has them all", valueIndent, Count(rest, "more line"))
		lines = append(lines[:mostValueLines], more)
	}
	return append([]string{path}, lines...)
}

func valueLines(before, after any) []string {
	was, wasText := before.(string)
	is, isText := after.(string)
	if wasText && isText {
		was, is = indented(was), indented(is)
		switch {
		case strings.TrimSuffix(was, "\n") == strings.TrimSuffix(is, "\n"):
			// Lines would not show the difference.
		case strings.Contains(was+is, "\n"):
			return lineDiff(was, is)
		case max(len(was), len(is)) > longValue:
			was, is = changedParts(was, is)
			return []string{"-" + valueIndent + was, "+" + valueIndent + is}
		}
	}
	return lineDiff(asYAML(before), asYAML(after))
}

func asYAML(value any) string {
	if value == nil {
		return ""
	}
	return strings.Join(yamlLines(value), "\n")
}

// indented breaks a long line of JSON, such as a dashboard, into lines.
func indented(text string) string {
	var out bytes.Buffer
	isLongLine := len(text) > longValue && !strings.Contains(strings.TrimSpace(text), "\n")
	if !isLongLine || !isShallow(text) || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

// isShallow keeps the indentation of a text from growing with the square of its size.
func isShallow(text string) bool {
	const deepest = 50
	depth := 0
	for _, r := range text {
		switch r {
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(depth-1, 0)
		}
		if depth > deepest {
			return false
		}
	}
	return true
}

func lineDiff(before, after string) (lines []string) {
	for i, hunk := range linediff.Hunks(before, after) {
		if i > 0 {
			lines = append(lines, " "+valueIndent+"…")
		}
		for _, line := range hunk {
			text := strings.TrimRight(string(line.Op)+valueIndent+clip(line.Text, 2*longValue), " ")
			lines = append(lines, text)
		}
	}
	return lines
}

// changedParts cuts what two long lines share at their start and at their end.
func changedParts(a, b string) (partA, partB string) {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	start, end = max(start-valueContext, 0), max(end-valueContext, 0)
	part := func(text string) string {
		text = strings.ToValidUTF8(text[start:len(text)-end], "")
		if start > 0 {
			text = "…" + text
		}
		if end > 0 {
			text += "…"
		}
		return clip(text, longValue)
	}
	return part(a), part(b)
}
