package sdk

import (
	"bytes"
	"path/filepath"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// crd is a definition under crds/.
type crd struct {
	name string
	// apis are what it adds to .Capabilities.APIVersions.
	apis []string
}

// crdsIn returns the definitions in a file that has some text. Parsing is slow, and so left out for any other.
func (r *release) crdsIn(file chart.CRD, text string) []crd {
	if !bytes.Contains(file.File.Data, []byte(text)) {
		return nil
	}
	crds, parsed := r.cache.crds[string(file.File.Data)]
	if parsed {
		return crds
	}
	for _, m := range (&printed{output: string(file.File.Data)}).cut() {
		root, _, _ := tree.Parse(m.Data, tree.YAML11)
		if root.Get("kind").Str() != known.CRD.Kind {
			continue
		}
		definition, spec := crd{name: root.At(diag.AtName).Str()}, root.Get("spec")
		for _, version := range spec.Get("versions").Items() {
			if api := spec.Get("group").Str() + "/" + version.Get("name").Str(); version.Get("served").Bool() {
				definition.apis = append(definition.apis, api, api+"/"+spec.Get("names", "kind").Str())
			}
		}
		crds = append(crds, definition)
	}
	r.cache.crds[string(file.File.Data)] = crds
	return crds
}

// probedOwnAPIs returns what the chart's own CRDs serve, since an install applies those before it asks the cluster.
func (r *release) probedOwnAPIs(top *chart.Chart) (apis []string) {
	for _, probed := range r.ProbedAPIs {
		if slices.Contains(r.APIVersions, probed) {
			continue
		}
		for _, file := range top.CRDObjects() {
			for _, definition := range r.crdsIn(file, "."+groupOf(probed)) {
				apis = append(apis, definition.apis...)
			}
		}
	}
	return apis
}

// collectCRDs returns the manifests, less those that it reports.
func (r *release) collectCRDs(top *chart.Chart, manifests []*manifest) []*manifest {
	for _, file := range top.CRDObjects() {
		source := filepath.ToSlash(file.Filename)
		r.result.CRDs = append(r.result.CRDs, source)
		if r.Installer != Install {
			continue
		}
		if !r.Helm3 && holdsNothing(file.File.Data) {
			r.result.Faults = append(r.result.Faults, Fault{Cause: EmptyCRDFile, Source: source, Line: 1})
		}
		manifests = slices.DeleteFunc(manifests, func(m *manifest) bool {
			repeats := r.repeats(m, file)
			if repeats {
				r.result.Faults = append(r.result.Faults, m.faultAt(CRDInTemplates, diag.AtName, source))
			}
			return repeats
		})
	}
	return manifests
}

// repeats reports whether a manifest is a CRD that the file has created, without the marks of the release.
func (r *release) repeats(m *manifest, file chart.CRD) bool {
	if m.IsHook || m.root.Get("kind").Str() != known.CRD.Kind {
		return false
	}
	name := m.root.At(diag.AtName).Str()
	return slices.ContainsFunc(r.crdsIn(file, name), func(definition crd) bool { return definition.name == name })
}

func holdsNothing(data []byte) bool {
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
		if len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}
