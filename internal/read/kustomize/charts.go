package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// Chart is an entry of helmCharts, or the config of that generator.
type Chart struct {
	// Dir is that of its kustomization, and Config its ChartConfig as JSON.
	Dir, Config string
}

// ChartConfig is all that kustomize knows of a chart.
type ChartConfig struct {
	types.HelmGlobals
	types.HelmChart
}

// WantedChart is a chart that Request.Charts lacks.
type WantedChart struct {
	Chart
	Place Place
}

// Rendered is one object of a chart.
type Rendered struct {
	Data []byte
	// Input is what its Source is to have.
	Input int
}

// addChart adds what the caller has rendered of a chart, or else asks for that.
// It returns false for one that only kustomize's own generator can reach.
func (l *layer) addChart(a *accumulator, config []byte) (done bool, err error) {
	var chart ChartConfig
	if err := cmp.Or(l.b.use(l.b.Allow.Helm, NeedsHelm, ""), yaml.Unmarshal(config, &chart)); err != nil {
		return false, err
	}
	if err := l.checkChartHome(chart); err != nil {
		return false, err
	}
	files := slices.DeleteFunc(append(chart.AdditionalValuesFiles, chart.ValuesFile), func(name string) bool { return name == "" })
	if !l.b.RendersCharts || l.remote != nil || chart.Name == "" || slices.ContainsFunc(files, isDownload) {
		l.b.isExternal = true
		return false, l.allowGenerator(chart)
	}
	for _, name := range files {
		if _, err := l.load(name); err != nil {
			return false, err
		}
	}
	text, err := yaml.YAMLToJSON(config)
	if err != nil {
		return false, err
	}
	key := Chart{l.Root(), string(text)}
	objects, rendered := l.b.Charts[key]
	if !rendered {
		l.b.wanted = append(l.b.wanted, WantedChart{key, l.b.entry})
	}
	for _, object := range objects {
		resources, err := l.b.parse(object.Data)
		for _, r := range resources {
			// The field namespace leaves such an object alone.
			err = cmp.Or(err, r.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")))
		}
		if err = cmp.Or(err, a.add(l.b.newObjects(resources, Source{Step: Step{Kind: Given}, Input: object.Input}))); err != nil {
			return false, err
		}
	}
	return true, nil
}

// checkChartHome checks the paths that helm is handed, and that the loader therefore never sees.
func (l *layer) checkChartHome(chart ChartConfig) error {
	home := cmp.Or(chart.ChartHome, types.HelmDefaultHome)
	for _, dir := range []string{home, filepath.Join(home, chart.Name), filepath.Join(home, chart.Name+"-"+chart.Version, chart.Name)} {
		if l.remote == nil && l.b.open(l.pathOf(dir)).Cause == OutsideRepository {
			return &Failure{Cause: OutsideRepository, Subject: dir}
		}
	}
	return nil
}

// allowGenerator guards kustomize's own generator, which downloads unasked and hands helm names as they are.
func (l *layer) allowGenerator(chart ChartConfig) error {
	if strings.HasPrefix(chart.Name, "-") || strings.HasPrefix(chart.ReleaseName, "-") {
		return errors.New("the name of a chart or a release cannot start with a dash")
	}
	if chart.Repo != "" {
		return l.b.use(l.b.Allow.Remote, NeedsRemote, "")
	}
	return nil
}
