package helm

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// ForKustomization returns the release that kustomize would render for one of its charts.
func ForKustomization(files workspace.FS, chart render.Chart) Release {
	field := func(key string) Field { return Field{chart.Entry, diag.At(key)} }
	from := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(chart.Dir, name)
	}
	valuesFile := func(name string, entry Field) Values {
		if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
			return Values{URL: name, Field: entry}
		}
		return Values{File: from(name), Field: entry}
	}
	home := from(cmp.Or(chart.ChartHome, "charts"))
	if chart.Repo != "" && chart.Version != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	r := Release{
		Dir: filepath.Join(home, chart.Name), Declared: field("name"), Name: chart.ReleaseName, Namespace: chart.Namespace,
		NameField: field("releaseName"), NamespaceField: field("namespace"),
		KubeVersion: chart.KubeVersion, APIVersions: chart.ApiVersions,
		Options: sdk.Options{
			Installer: sdk.Template, SkipCRDs: !chart.IncludeCRDs, SkipHooks: chart.SkipHooks, WithTests: !chart.SkipTests,
		},
	}
	if r.Name == "" && !strings.Contains(chart.NameTemplate, "{{") {
		r.Name = chart.NameTemplate
	}
	if chart.Repo != "" && !workspace.IsDir(files, r.Dir) {
		r.Dir, r.Remote = "", &remote.Ref{URL: chart.Repo, Name: chart.Name, Version: chart.Version}
		r.VersionField = field("version")
	}
	file := Values{ChartFile: ValuesName, Optional: true, Field: field("name")}
	inline := Values{Field: field("valuesInline")}
	if chart.ValuesFile != "" {
		file = valuesFile(chart.ValuesFile, field("valuesFile"))
	}
	switch {
	case chart.ValuesMerge == "merge":
		r.Values = []Values{inline, file}
	case chart.ValuesFile == "" || chart.ValuesMerge == "replace" && len(chart.ValuesInline) > 0:
		r.Values = []Values{inline}
	default:
		r.Values = []Values{file, inline}
	}
	for i, name := range chart.AdditionalValuesFiles {
		r.Values = append(r.Values, valuesFile(name, Field{chart.Entry, diag.At("additionalValuesFiles").Index(i)}))
	}
	return r
}
