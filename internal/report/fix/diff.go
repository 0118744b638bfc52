package fix

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// Diff returns the lines of a unified diff of all repairs, without their line
// feeds. If masked is set, some of their text is hidden, so it is no patch.
func (p *Plan) Diff(secrets diag.Secrets) (lines []string, masked bool) {
	for _, f := range p.sorted() {
		lines = append(lines, "--- "+f.name, "+++ "+f.name)
		before, after := f.masks(f.original), f.masks(f.text)
		var oldLine, newLine int
		unified := strings.TrimSuffix(string(diff.Diff("", f.original, "", f.text)), "\n")
		for _, line := range strings.Split(unified, "\n")[3:] {
			var mask string
			switch line[0] {
			case '@':
				_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d", &oldLine, new(int), &newLine)
			case ' ':
				mask, oldLine, newLine = before[oldLine], oldLine+1, newLine+1
			case '-':
				mask, oldLine = before[oldLine], oldLine+1
			case '+':
				mask, newLine = after[newLine], newLine+1
			}
			if mask == "" && line[0] != '@' && mayShowValue(line[1:], secrets) {
				mask = maskLine(line[1:], nil)
			}
			if mask != "" {
				line, masked = line[:1]+mask, true
			}
			lines = append(lines, line)
		}
	}
	return lines, masked
}

func mayShowValue(line string, secrets diag.Secrets) bool {
	return secret.HasCredential(line) || secrets != nil && secrets.InLine(line)
}

// masks returns what to show in place of each line that may hold a Secret's value.
func (f *file) masks(text []byte) map[int]string {
	masks := map[int]string{}
	for _, document := range f.documents(text) {
		isSecret, inputs := document.MayHoldSecret(), secret.InputLines(document.Data)
		if !isSecret && inputs == nil {
			continue
		}
		fields, number := fieldsByLine(document.Data), 0
		for line := range strings.Lines(string(document.Data)) {
			number++
			if !isSecret && !inputs[number-1] {
				continue
			}
			if mask := maskLine(strings.TrimRight(line, "\r\n"), fields[int32(number)]); mask != "" {
				masks[document.Line+number-1] = mask
			}
		}
	}
	return masks
}

// lineField is a scalar, or a collection that is a map's field.
type lineField struct {
	*tree.Node
	public bool
}

func fieldsByLine(data []byte) map[int32][]lineField {
	fields := map[int32][]lineField{}
	if s := parse(data); s != nil {
		for path, node := range s.root.All() {
			if len(path) > 0 && (!path[len(path)-1].InList || node.Kind() < tree.List) {
				fields[node.Start.Line] = append(fields[node.Start.Line], lineField{node, node.Kind() >= tree.List || isPublic(path)})
			}
		}
	}
	return fields
}

// isPublic is secret.IsPublic for a document that may be a List.
func isPublic(path diag.Path) bool {
	for len(path) > 2 && path[0].Key == "items" && path[1].InList {
		path = path[2:]
	}
	return secret.IsPublic(path)
}

// maskLine returns "" for a line that is known to be harmless. Of another it keeps at most the key.
func maskLine(line string, fields []lineField) string {
	text := strings.TrimLeft(line, " \t")
	if text == "" || line == "---" {
		return ""
	}
	if len(fields) != 1 {
		return line[:len(line)-len(text)] + secret.Hidden
	}
	field, margin := fields[0], line[:len(line)-len(strings.TrimLeft(line, "- \t"))]
	if int(field.Start.Column) != len(margin)+1 || !secret.IsKey(field.Node) {
		return line[:len(line)-len(text)] + secret.Hidden
	}
	// An anchor or alias may share the value with the data, and a comment may repeat it.
	if field.public && !strings.ContainsAny(line, "#&*") && !strings.Contains(field.Text, " ") {
		return ""
	}
	if strings.HasSuffix(strings.TrimRight(line, ", "), `"`) {
		return margin + field.Key + `: "` + secret.Hidden + `"`
	}
	return margin + field.Key + ": " + secret.Hidden
}
