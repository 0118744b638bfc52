package argocd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

func (s *source) release() render.Renderer {
	options := s.get("helm")
	name, namespace := options.get("releaseName").or(s.app.get("metadata", "name")), options.get("namespace").or(s.app.get("spec", "destination", "namespace"))
	release := helm.Release{
		Dir: s.dir, Declared: s.get("path").forHelm(),
		Name: name.text(), NameField: name.forHelm(), Namespace: namespace.text(), NamespaceField: namespace.forHelm(),
		KubeVersion: options.text("kubeVersion"), APIVersions: options.texts("apiVersions"),
		TemplateOnly: true, SkipCRDs: options.Get("skipCrds").Bool(), SkipSchema: options.Get("skipSchemaValidation").Bool(),
	}
	if s.dir == "" {
		repository := s.text("repoURL")
		if !strings.Contains(repository, "://") {
			repository = "oci://" + repository
		}
		release.Remote = &helm.Remote{Repository: repository, Version: s.text("targetRevision")}
		// With the scheme oci, the URL names the chart itself.
		if !strings.HasPrefix(s.text("repoURL"), "oci://") {
			release.Remote.Name = s.text("chart")
		}
		if strings.HasPrefix(release.Remote.Version, "sha256:") {
			release.Remote.Digest = release.Remote.Version
		}
		release.Declared = s.get("chart").forHelm()
	}
	files, ok := s.valuesFiles()
	if !ok {
		return nil
	}
	release.Values = files
	// valuesObject replaces values, and does not lie over it.
	if inline := options.get("valuesObject"); inline.IsSet() {
		release.Values = append(release.Values, helm.Values{Field: inline.forHelm()})
	} else if text := options.get("values"); text.IsSet() {
		release.Values = append(release.Values, helm.Values{Field: text.forHelm()})
	}
	for _, parameter := range options.each("fileParameters") {
		values, ok := s.valuesFile(parameter.get("path"))
		if !ok {
			return nil
		}
		values.Target = parameter.text("name")
		release.Values = append(release.Values, values)
	}
	for _, parameter := range options.each("parameters") {
		release.Parameters = append(release.Parameters, helm.Parameter{
			Name: parameter.text("name"), Value: s.expand(parameter.text("value")),
			AsText: parameter.Get("forceString").Bool(), Field: parameter.get("value").forHelm(),
		})
	}
	// A chart that was rendered without its real values hands its placeholders down.
	if s.app.object.Doc.Revise != nil && len(release.Values)+len(release.Parameters) > len(files) {
		release.Known = helm.PlaceholderValues
	}
	return release
}

// valuesFiles expands globs. A file that is also named by itself counts only there.
func (s *source) valuesFiles() (files []helm.Values, ok bool) {
	var entries []helm.Values
	for _, entry := range s.each("helm", "valueFiles") {
		values, ok := s.valuesFile(entry)
		if !ok {
			return nil, false
		}
		values.Optional = s.Get("helm", "ignoreMissingValueFiles").Bool()
		entries = append(entries, values)
	}
	add := func(values helm.Values, unless []helm.Values) {
		if !slices.ContainsFunc(unless, func(v helm.Values) bool { return v.File == values.File && v.ChartFile == values.ChartFile }) {
			files = append(files, values)
		}
	}
	for _, values := range entries {
		found := globFiles(s.argo.Files(), values.File)
		if len(found) == 0 && values.File != "" && !values.Optional && !workspace.HasFile(s.argo.Files(), values.File) {
			return nil, s.fault(field{path: values.Field.Path}, "there is no values file "+filepath.ToSlash(values.File), "correct this entry, or set ignoreMissingValueFiles")
		}
		if len(found) == 0 {
			add(values, files)
		}
		for _, values.File = range found {
			add(values, slices.Concat(files, entries))
		}
	}
	return files, true
}

// globFiles returns nothing for a name without a wildcard.
func globFiles(from workspace.FS, name string) (found []string) {
	if !strings.ContainsAny(name, "*?[") {
		return nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(name))
	for _, file := range newListing(from, base, ".").files.all {
		if matched, _ := doublestar.Match(pattern, file); matched {
			found = append(found, filepath.Join(base, file))
		}
	}
	return found
}

// valuesFile resolves a name from the chart, from the top of its repository if it is absolute, or from another source after $REF.
func (s *source) valuesFile(entry field) (values helm.Values, ok bool) {
	values.Field = entry.forHelm()
	name, top, dir := entry.text(), s.top, s.dir
	first, rest, _ := strings.Cut(name, "/")
	all := s.app.sources()
	if i := slices.IndexFunc(all, func(other field) bool { return other.text("ref") != "" && "$"+other.text("ref") == first }); i >= 0 {
		var here bool
		if top, here = s.argo.IsHere(all[i].text("repoURL")); !here {
			s.leaveUnchecked("its values are in another repository", "check that out beside this one, and map its URL in the sources setting")
			return values, false
		}
		name, dir = rest, top
	} else if strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_") && rest != "" && !s.Get("helm", "ignoreMissingValueFiles").Bool() {
		return values, s.fault(entry, "no source has the ref "+first[1:], "add a source with that ref under sources")
	}
	switch name = s.expand(name); {
	case strings.Contains(name, "://"):
		s.leaveUnchecked("it takes values from a URL", "keep the values in the repository")
		return values, false
	case dir == "":
		values.ChartFile = strings.TrimPrefix(name, "/")
		return values, true
	case strings.HasPrefix(name, "/"):
		dir = top
	}
	if values.File = filepath.Join(dir, name); !workspace.Contains(s.argo.Files(), top, values.File) {
		return values, s.fault(entry, "the values file lies outside the repository", "correct its path, which starts at the chart")
	}
	return values, true
}
