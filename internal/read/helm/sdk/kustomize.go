package sdk

import (
	"cmp"
	"encoding/json"
	"slices"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// passesKustomize reports whether Flux reads the document with kustomize, as it does to add its labels.
func (r *release) passesKustomize(m *manifest) bool {
	return r.Installer == Flux && (!m.IsHook || r.Strategy != NoHooks)
}

// kustomize replaces a document with the JSON that kustomize makes of it. There, a bare yes is text, and a date a time.
func (r *release) kustomize(m *manifest, ambiguities []tree.YAMLAmbiguity) {
	if len(ambiguities) > 0 {
		data, err := r.toJSON(m.Data)
		if err == nil {
			m.Data = data
			return
		}
		r.addKustomizeFaults(m, ambiguities)
	}
	if data, err := json.Marshal(m.root.Plain()); err == nil {
		m.Data = data
	}
}

func (r *release) toJSON(document []byte) ([]byte, error) {
	node, err := kyaml.Parse(string(document))
	if err == nil {
		err = node.DeAnchor()
	}
	if err == nil && r.HasPostRenderers {
		// A build writes the annotations anew.
		err = node.SetAnnotations(node.GetAnnotations())
	}
	if err != nil {
		return nil, err
	}
	if r.NumericKeys {
		tree.QuoteNumericKeys(node.YNode())
	}
	return node.MarshalJSON()
}

func (r *release) addKustomizeFaults(m *manifest, ambiguities []tree.YAMLAmbiguity) {
	for _, a := range ambiguities {
		var words string
		switch {
		case a.Kind == tree.RepeatedKey:
			words = "repeats the key " + a.Path.String()
		case a.Kind == tree.NonStringKey && !slices.ContainsFunc(ambiguities, isRepeated):
			words = "has the key " + a.Path.String() + ", which is no string without quotes"
		default:
			continue
		}
		r.result.Faults = append(r.result.Faults, m.faultOnLine(KustomizeRefuses, a.At.Line, words))
	}
}

func isRepeated(a tree.YAMLAmbiguity) bool { return a.Kind == tree.RepeatedKey }

// withoutTwins drops, and reports, each object whose name kustomize has met before in the same stream.
func (r *release) withoutTwins(manifests []*manifest) []*manifest {
	type id struct {
		apiVersion, kind, namespace, name string
		apart                             bool
	}
	first := map[id]*manifest{}
	return slices.DeleteFunc(manifests, func(m *manifest) bool {
		text := func(path diag.Path) string { return m.root.At(path).Str() }
		key := id{
			text(diag.AtAPIVersion), text(diag.AtKind), cmp.Or(text(diag.AtNamespace), "default"), text(diag.AtName),
			m.IsHook && r.Strategy == Separate,
		}
		if !r.passesKustomize(m) || key.name == "" {
			return false
		}
		if first[key] == nil {
			first[key] = m
			return false
		}
		words := key.kind + " " + key.name + " a second time, after " + first[key].Source
		r.result.Faults = append(r.result.Faults, m.faultAt(DeclaredTwice, diag.AtName, words))
		return true
	})
}
