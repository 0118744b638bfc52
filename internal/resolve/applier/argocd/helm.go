package argocd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

func (s *source) release() render.Renderer {
	options := s.Helm
	name, namespace := options.ReleaseName, options.Namespace
	if name.Value() == "" {
		name = s.app.Metadata.Name
	}
	if namespace.Value() == "" {
		namespace = s.app.Spec.Destination.Namespace
	}
	release := helm.Release{
		Dir: s.dir, Declared: forHelm(s.Dir),
		Name: name.Value(), NameField: forHelm(name), Namespace: namespace.Value(), NamespaceField: forHelm(namespace),
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions,
		Options: sdk.Options{Installer: sdk.Template, SkipCRDs: options.SkipCRDs, SkipSchema: options.SkipSchemaValidation},
	}
	if s.dir == "" {
		repository := s.RepoURL.Value()
		if !strings.Contains(repository, "://") {
			repository = "oci://" + repository
		}
		release.Remote = &remote.Ref{URL: repository, Version: s.TargetRevision.Value()}
		// With the scheme oci, the URL names the chart itself.
		if !strings.HasPrefix(s.RepoURL.Value(), "oci://") {
			release.Remote.Name = s.Chart.Value()
		}
		if strings.HasPrefix(release.Remote.Version, "sha256:") {
			release.Remote.Digest, release.Remote.Version = release.Remote.Version, ""
		}
		release.Declared, release.VersionField = forHelm(s.Chart), forHelm(s.TargetRevision)
	}
	files, ok := s.valuesFiles()
	if !ok {
		return nil
	}
	release.Values = files
	// valuesObject replaces values, and does not lie over it.
	if inline := options.ValuesObject; inline.IsSet() {
		release.Values = append(release.Values, helm.Values{Field: forHelm(inline)})
	} else if text := options.Values; text.IsSet() {
		release.Values = append(release.Values, helm.Values{Field: forHelm(text)})
	}
	release.Values = append(release.Values, s.parameters()...)
	for _, parameter := range options.FileParameters {
		values, ok := s.valuesFile(parameter.File)
		if !ok {
			return nil
		}
		values.Target = parameter.Name
		release.Values = append(release.Values, values)
	}
	// A chart that was rendered without its real values hands its placeholders down.
	if s.app.policy.fromPlaceholders && len(release.Values) > len(files) {
		release.Known = helm.PlaceholderValues
	}
	if s.app.partial && strings.Contains(string(s.Helm.Self.Pack()), unknownParameter) {
		release.Known = helm.SomeValues
	}
	for _, values := range release.Values {
		s.app.sync.Inputs.Paths = append(s.app.sync.Inputs.Paths, values.File)
	}
	return release
}

// parameters puts those with forceString last, since Helm reads --set-string after --set.
func (s *source) parameters() []helm.Values {
	var plain, forced []helm.Values
	for _, parameter := range s.Helm.Parameters {
		text := s.expand(parameter.Value.Value())
		values := helm.Parameter(parameter.Name, text, parameter.ForceString, forHelm(parameter.Value))
		if parameter.ForceString {
			forced = append(forced, values)
		} else {
			plain = append(plain, values)
		}
	}
	return append(plain, forced...)
}

func forHelm(f manifest.Field) helm.Field { return helm.Field{Object: f.Owner, Path: f.Path} }

// valuesFiles expands globs. A file that is also named by itself counts only there.
func (s *source) valuesFiles() (files []helm.Values, ok bool) {
	var entries []helm.Values
	for _, entry := range s.Helm.ValueFiles {
		values, ok := s.valuesFile(entry)
		if !ok {
			return nil, false
		}
		values.Optional = s.Helm.IgnoreMissingValueFiles
		entries = append(entries, values)
	}
	add := func(values helm.Values, unless []helm.Values) {
		if !slices.ContainsFunc(unless, func(v helm.Values) bool {
			return v.File == values.File && v.ChartFile == values.ChartFile && v.URL == values.URL
		}) {
			files = append(files, values)
		}
	}
	for _, values := range entries {
		found := globFiles(s.argo.Files(), values.File)
		if len(found) == 0 && values.File != "" && !values.Optional && !workspace.HasFile(s.argo.Files(), values.File) {
			return nil, s.fault(manifest.Field{Path: values.Field.Path},
				"there is no values file "+filepath.ToSlash(values.File), "correct this entry, or set ignoreMissingValueFiles")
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

// valuesFile resolves a name from the chart, from the top of its repository if it is absolute, or from
// another source after $REF.
func (s *source) valuesFile(entry manifest.Field) (values helm.Values, ok bool) {
	values.Field = forHelm(entry)
	name, top, dir := entry.Value(), s.top, s.dir
	first, rest, _ := strings.Cut(name, "/")
	all := s.app.sources()
	isRef := strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_") && rest != ""
	isNamed := func(other sourceSpec) bool { return other.Ref.Value() != "" && "$"+other.Ref.Value() == first }
	if i := slices.IndexFunc(all, isNamed); i >= 0 {
		var unchecked *diag.Unchecked
		if top, unchecked = s.argo.topOf(all[i].RepoURL.Value(), all[i].TargetRevision.Value()); unchecked != nil {
			s.leaveUnchecked(unchecked.Why, unchecked.Help)
			return values, false
		}
		name, dir = rest, top
	} else if isRef && !s.Helm.IgnoreMissingValueFiles {
		return values, s.fault(entry, "no source has the ref "+first[1:], "add a source with that ref under sources")
	}
	switch name = s.expand(name); {
	case strings.Contains(name, "://"):
		values.URL = name
		return values, true
	case dir == "":
		values.ChartFile = strings.TrimPrefix(name, "/")
		return values, true
	case strings.HasPrefix(name, "/"):
		dir = top
	}
	if values.File = filepath.Join(dir, name); !workspace.Contains(s.argo.Files(), top, values.File) {
		return values, s.fault(entry, "the values file lies outside the repository",
			"correct its path, which starts at the chart")
	}
	return values, true
}
