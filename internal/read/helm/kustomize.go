package helm

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/diag"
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
	home := from(cmp.Or(chart.ChartHome, "charts"))
	if chart.Repo != "" && chart.Version != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	r := Release{
		Dir: filepath.Join(home, chart.Name), Declared: field("name"), Name: chart.ReleaseName, Namespace: chart.Namespace,
		NameField: field("releaseName"), NamespaceField: field("namespace"),
		KubeVersion: chart.KubeVersion, APIVersions: chart.ApiVersions,
		SkipCRDs: !chart.IncludeCRDs, SkipHooks: chart.SkipHooks, WithTests: !chart.SkipTests, TemplateOnly: true,
	}
	if r.Name == "" && !strings.Contains(chart.NameTemplate, "{{") {
		r.Name = chart.NameTemplate
	}
	if chart.Repo != "" && !workspace.IsDir(files, r.Dir) {
		r.Dir, r.Remote = "", &Remote{Repository: chart.Repo, Name: chart.Name, Version: chart.Version}
	}
	file, inline := Values{ChartFile: valuesName, Optional: true, Field: field("name")}, Values{Field: field("valuesInline")}
	if chart.ValuesFile != "" {
		file = Values{File: from(chart.ValuesFile), Field: field("valuesFile")}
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
		r.Values = append(r.Values, Values{File: from(name), Field: Field{chart.Entry, diag.At("additionalValuesFiles").Index(i)}})
	}
	return r
}
