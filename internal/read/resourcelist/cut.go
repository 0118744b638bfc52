package resourcelist

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// span is a range of the input's bytes.
type span struct{ start, end int }

// cutYAML takes apart a list in the block style that every host writes, going
// by indentation alone. A cut in the middle of a value leaves a piece that does
// not parse, so a wrong guess is always noticed. It reports whether it succeeded.
func (l *List) cutYAML() bool {
	sections, regular := topLevelSections(l.data)
	items, found := sections["items"]
	if !regular || !found {
		return false
	}
	heading, _, _ := bytes.Cut(l.data[items.start:], []byte("\n"))
	if !isBlank(heading[len("items:"):]) {
		return false
	}
	// Earlier results are written anew, which would lose an anchor among them.
	if results := sections["results"]; bytes.Contains(l.data[results.start:results.end], []byte(" &")) {
		return false
	}
	body := span{items.start + len(heading) + 1, items.end}
	pieces, regular := listItems(l.data[body.start:body.end])
	envelope, ambiguities, err := tree.Parse(slices.Concat(l.data[:body.start], l.data[body.end:]), tree.YAML12)
	if !regular || err != nil || len(envelope.Fields()) != len(sections) ||
		slices.ContainsFunc(ambiguities, func(q tree.YAMLAmbiguity) bool { return q.Kind == tree.RepeatedKey }) {
		return false
	}
	for _, piece := range pieces {
		l.add(manifest.Document{Data: piece, Dashed: true})
	}
	l.sections, l.envelope = sections, envelope
	return true
}

// topLevelSections finds the lines that each unindented key covers.
func topLevelSections(data []byte) (sections map[string]span, regular bool) {
	sections = map[string]span{}
	key, offset := "", 0
	for line := range bytes.Lines(data) {
		start := offset
		offset += len(line)
		switch {
		case line[0] == ' ' || isBlank(line) || isDashed(line):
		case key == "" && bytes.HasPrefix(line, []byte("---")) && isBlank(line[len("---"):]):
		default:
			name, _, isKey := bytes.Cut(line, []byte(":"))
			if _, repeated := sections[string(name)]; repeated || !isKey || line[0] < 'a' || line[0] > 'z' {
				return nil, false
			}
			if key != "" {
				sections[key] = span{sections[key].start, start}
			}
			key = string(name)
			sections[key] = span{start, len(data)}
		}
	}
	// Without a last line end, appending results would change the last value.
	return sections, bytes.HasSuffix(data, []byte("\n"))
}

// listItems cuts a block list before each of its own dashes.
func listItems(body []byte) (items [][]byte, regular bool) {
	indent, start, offset := -1, 0, 0
	for line := range bytes.Lines(body) {
		text := bytes.TrimLeft(line, " ")
		switch depth := len(line) - len(text); {
		case len(items) > manifest.MaxDocuments:
			return items, true
		case indent >= 0 && depth > indent || isBlank(text):
		case !isDashed(text) || depth < indent:
			return nil, false
		case indent < 0:
			indent = depth
		default:
			items, start = append(items, body[start:offset:offset]), offset
		}
		offset += len(line)
	}
	if indent >= 0 {
		items = append(items, body[start:])
	}
	return items, true
}

// isBlank reports whether the text is white space or a comment.
func isBlank(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) == 0 || text[0] == '#'
}

func isDashed(text []byte) bool {
	return len(text) > 1 && text[0] == '-' && (text[1] == ' ' || text[1] == '\r' || text[1] == '\n')
}
