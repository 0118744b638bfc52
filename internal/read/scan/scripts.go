package scan

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
)

var (
	applyCommand = regexp.MustCompile(`\b(kubectl|oc)\b.* (apply|create) `)
	manifestPath = regexp.MustCompile(`[\w.-]+/[\w.-]+\.ya?ml\b`)
)

// noteScripts records the files that the commands in a text apply, each by its name and that of its directory.
func (x *Index) noteScripts(text []byte) {
	if !bytes.Contains(text, []byte("kubectl ")) && !bytes.Contains(text, []byte("oc apply")) {
		return
	}
	for line := range bytes.Lines(text) {
		if !applyCommand.Match(line) {
			continue
		}
		for _, named := range manifestPath.FindAll(line, -1) {
			x.namedByScripts.Store(string(named), true)
		}
	}
}

// IsNamedByScript reports whether a command in a YAML file, such as a task or a workflow, may apply a file.
func (x *Index) IsNamedByScript(absolute string) bool {
	_, found := x.namedByScripts.Load(path.Join(filepath.Base(filepath.Dir(absolute)), filepath.Base(absolute)))
	return found
}
