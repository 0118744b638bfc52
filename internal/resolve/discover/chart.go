package discover

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// chooseRenderer is for a directory that no sync declares. index is nil unless a search found it.
func (in *Input) chooseRenderer(env render.Env, s *settings.Settings, index *scan.Index, listed bool) {
	in.index, in.applierIsSet = index, s.Applier != ""
	if in.dir == "" || !helm.IsChart(env.Files, in.dir) {
		return
	}
	if s.Applier == applier.Helm || kustomizer.KustomizationFile(env.Files, in.dir) == nil {
		in.useChart(env, s, index != nil, listed)
	}
}

// useChart has the directory rendered as a chart, which implies Helm. An applier
// that is set and renders no charts gets the output, unless a search found the chart.
func (in *Input) useChart(env render.Env, s *settings.Settings, searched, listed bool) {
	choice, isSet := target.SetApplier(*s)
	switch {
	case isSet && choice.Applier.RendersCharts:
	case !isSet || searched && !listed:
		s.Applier, s.SourceFormat, in.reason = applier.Helm, "", "the directory is a chart"
	case !env.Allow.Helm && !listed:
		// That applier would read the templates as they are.
		return
	}
	release := helm.Release{Dir: in.dir, Namespace: s.Namespace}
	if s.Applier != applier.Helm {
		release.Installer = sdk.Template
	}
	release.Helm3 = s.ServerSide != nil && !*s.ServerSide
	for _, file := range s.Values {
		release.Values = append(release.Values, helm.Values{File: file})
	}
	if (len(s.Values) == 0 && !listed) || in.mayLackValues {
		release.Known = helm.PlaceholderValues
	}
	in.renderer = release
}

// templatesDeclaring returns the templates of charts that may declare syncs of a kind. They do not parse.
func (s *survey) templatesDeclaring(kind schema.GroupKind) (templates []*manifest.File) {
	for _, file := range s.index.Below(s.root.dir) {
		if s.index.Mentions(file, kind) && s.chartOf(file) != "" && manifest.HasKind(file.Data, kind.Kind) {
			templates = append(templates, file)
		}
	}
	return templates
}

// chartOf returns the directory of the chart that has the file as a template, or "".
func (s *survey) chartOf(file *manifest.File) string {
	separator := string(filepath.Separator)
	if i := strings.LastIndex(file.Absolute, separator+"templates"+separator); i > 0 && s.index.File(filepath.Join(file.Absolute[:i], helm.MetadataName)) != nil {
		return file.Absolute[:i]
	}
	return ""
}

// mayBeDeclaredByChart reports whether a chart that declares syncs has the directory's path in it.
func (s *survey) mayBeDeclaredByChart(dir string) bool {
	return s.isMentionedBy(s.declaringCharts, dir)
}

// isMentionedBy reports whether a file of one of the charts has the directory's path at the end of a line.
func (s *survey) isMentionedBy(charts []string, dir string) bool {
	name, _ := filepath.Rel(s.root.dir, dir)
	path := regexp.MustCompile(`(?m)[\s"'](\./)?` + regexp.QuoteMeta(filepath.ToSlash(name)) + `/?["']?\s*$`)
	return slices.ContainsFunc(charts, func(chart string) bool {
		return slices.ContainsFunc(s.index.Below(chart), func(file *manifest.File) bool {
			// The index does not keep the text of a values file.
			text, _ := s.env.Files.ReadFile(file.Absolute)
			return path.Match(text)
		})
	})
}
