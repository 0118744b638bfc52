package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"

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
func (l *layer) addChart(a *accumulator, config []byte) error {
	var chart ChartConfig
	if err := cmp.Or(l.b.use(l.b.Allow.Helm, NeedsHelm, ""), yaml.Unmarshal(config, &chart)); err != nil {
		return err
	}
	if chart.Name == "" {
		return errors.New("chart name cannot be empty")
	}
	if err := l.checkChartHome(chart); err != nil {
		return err
	}
	for _, name := range append(chart.AdditionalValuesFiles, chart.ValuesFile) {
		if name == "" || isDownload(name) {
			continue
		}
		if _, err := l.load(name); err != nil {
			return err
		}
	}
	text, err := yaml.YAMLToJSON(config)
	if err != nil {
		return err
	}
	key := Chart{l.Root(), string(text)}
	objects, rendered := l.b.Charts[key]
	if !rendered {
		l.b.wanted = append(l.b.wanted, WantedChart{key, l.b.entry})
	}
	a.lacksObjects = a.lacksObjects || !rendered || l.b.PartialCharts[key]
	for _, object := range objects {
		resources, err := l.b.parse(object.Data)
		for _, r := range resources {
			// The field namespace leaves such an object alone.
			err = cmp.Or(err, r.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")))
		}
		if err = cmp.Or(err, a.add(l.b.newObjects(resources, Source{Step: Step{Kind: Given}, Input: object.Input}))); err != nil {
			return err
		}
	}
	return nil
}

// checkChartHome checks the paths of a chart, which kustomize's loader never sees.
func (l *layer) checkChartHome(chart ChartConfig) error {
	home := cmp.Or(chart.ChartHome, types.HelmDefaultHome)
	for _, dir := range []string{home, filepath.Join(home, chart.Name), filepath.Join(home, chart.Name+"-"+chart.Version, chart.Name)} {
		if l.b.open(l.pathOf(dir)).Cause == OutsideRepository {
			return &Failure{Cause: OutsideRepository, Subject: dir}
		}
	}
	return nil
}
