package catalog

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// BadLine is a fault in api-resources.txt.
type BadLine struct {
	Line    int
	Problem string
}

// ParseAPIResources reads the output of kubectl api-resources as nomos does:
// each line is cut where APIVERSION starts in the first.
func ParseAPIResources(text string) (map[schema.GroupKind]Scope, []BadLine) {
	lines := strings.Split(text, "\n")
	offset := strings.Index(lines[0], "APIVERSION")
	switch {
	case offset < 0:
		return nil, []BadLine{{1, "the first line has no APIVERSION column"}}
	case strings.Contains(lines[0], "VERBS"):
		return nil, []BadLine{{1, "it has the extra columns of -o wide"}}
	}
	scopes := map[schema.GroupKind]Scope{}
	var bad []BadLine
	for i, line := range lines[1:] {
		if strings.TrimSpace(line) == "" {
			continue
		}
		fields := strings.Fields(line[min(offset, len(line)):])
		if len(fields) < 2 {
			bad = append(bad, BadLine{i + 2, "this line is too short to reach the APIVERSION, NAMESPACED and KIND columns"})
			continue
		}
		namespaced, kind := fields[len(fields)-2], fields[len(fields)-1]
		if namespaced != "true" && namespaced != "false" {
			bad = append(bad, BadLine{i + 2, fmt.Sprintf("NAMESPACED is %q, not true or false", namespaced)})
			continue
		}
		group, _, named := strings.Cut(fields[0], "/")
		if !named {
			group = ""
		}
		scopes[schema.GroupKind{Group: group, Kind: kind}] = scopeOf(namespaced == "true")
	}
	return scopes, bad
}
