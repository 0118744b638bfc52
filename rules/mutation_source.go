package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "mutation-source", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksObject,
	Doc: `The sourcePath of an apply-time mutation cannot match exactly one field.

The applier reads the source from the cluster, where it has a status and
defaults, so a field that its manifest lacks is no fault. A path that is empty,
matches several fields, or names a field that the kind does not have is one. So
is a key that a ConfigMap or Secret with other keys lacks.`,
	Example: example.Example{Diff: example.Mutation + `
-        sourcePath: $.spec.clusterIp
+        sourcePath: $.spec.clusterIP
         targetPath: $.data.address
 data:
   address: unknown` + example.MutationSource},
	Check: checkMutationSource,
})

func checkMutationSource(p *analysis.Pass) {
	contents := map[*target.Object]*tree.Node{}
	for object, dependencies := range dependencies(p) {
		for _, s := range dependencies.Substitutions {
			var f diag.Finding
			if _, err := depends.Select(map[string]any{}, s.SourcePath); err != nil {
				f = diag.Finding{Message: err.Error(), Help: "give a JSONPath to one field, such as $.status.address"}
			} else if sources := p.Plan().Matches(s.Source); len(sources) == 1 {
				source := p.Placed[sources[0]]
				if contents[source.Object] == nil {
					contents[source.Object] = source.Tree()
				}
				f = sourceFault(p, source, contents[source.Object], s.SourcePath)
			}
			if f.Message != "" {
				f.Path, f.Message = diag.AtAnnotations.Key(depends.Mutation), strings.TrimSpace("sourcePath "+s.SourcePath)+" "+f.Message
				p.Report(object, f)
			}
		}
	}
}

func sourceFault(p *analysis.Pass, source target.PlacedObject, root *tree.Node, path string) diag.Finding {
	values, _ := depends.Select(root.Object(), path)
	keys, nothing := depends.LeadingKeys(path), "matches no field of "+source.ID().String()
	switch {
	case len(values) > 1:
		return diag.Finding{
			Message: fmt.Sprintf("matches %d fields of %s, and must match exactly one", len(values), source.ID()),
			Help:    "narrow the path",
		}
	case source.Is(known.Secret) && len(keys) > 0 && keys[0] == "stringData":
		return diag.Finding{
			Message: nothing + ": the server moves stringData into data",
			Help:    "read the key under $.data, where it is in base64",
		}
	case len(values) == 1:
		return diag.Finding{}
	case lacksKey(p, source, root, keys):
		return diag.Finding{Message: nothing, Help: "correct the key, or add it to the source"}
	}
	kind, _ := p.Version.Minor.Has(source.GVK)
	if key, fields := unknownKey(p.Version.Minor, kind.Type, keys); key != "" {
		f := diag.Finding{
			Message: fmt.Sprintf("%s: the kind has no field %s there", nothing, key),
			Help:    "correct the path; kubectl explain lists the fields",
		}
		if meant, near := nearest.To(key, fields); near {
			f.Help = "did you mean " + meant + "?"
		}
		return f
	}
	return diag.Finding{}
}

// lacksKey reports whether keys lead to an entry that a ConfigMap or Secret will not have.
// One without entries, or for a ServiceAccount's token, is there for a controller to fill.
func lacksKey(p *analysis.Pass, source target.PlacedObject, root *tree.Node, keys []string) bool {
	if !source.Is(known.ConfigMap) && !source.Is(known.Secret) || len(keys) != 2 || keys[0] != "data" ||
		root.Get("type").Str() == "kubernetes.io/service-account-token" || p.Plan().Dependencies[source.Object] != nil {
		return false
	}
	entries := slices.Concat(root.Get("data").Fields(), root.Get("stringData").Fields())
	if live := p.LiveOf(source); live != nil && live.Tree().Get(keys...) != nil {
		return false
	}
	return len(entries) > 0 && keys[1] != "length" && !slices.ContainsFunc(entries, func(entry tree.Node) bool { return entry.Key == keys[1] })
}

// unknownKey returns the first of the keys that a built-in type lacks, and the fields that it has there.
func unknownKey(m release.Minor, t release.Type, keys []string) (string, []string) {
	for _, key := range keys {
		if item, isList := t.ListOf(); isList {
			t = item
			continue
		}
		if t == "" || !t.IsStructure() {
			break
		}
		var names []string
		fields := m.Fields(t)
		for _, field := range fields {
			names = append(names, field.Name)
		}
		i := slices.Index(names, key)
		if i < 0 {
			return key, names
		}
		t = fields[i].Type
	}
	return "", nil
}
