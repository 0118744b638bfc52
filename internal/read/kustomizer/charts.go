package kustomizer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
)

// runWithCharts builds, and renders the charts that the build asks for until it has them all.
// The result is nil if a chart does not render, which the output then says.
func (b *build) runWithCharts(ctx context.Context, env render.Env, output *render.Output) (*kustomize.Result, error) {
	for {
		result, err := b.run(ctx, b.request)
		if err != nil {
			return nil, err
		}
		b.keepInputs(result.Reads)
		b.request.PluginOutputs = result.PluginOutputs
		if len(result.Wanted)+len(result.WantedRefs) == 0 {
			return result, nil
		}
		b.findPulled(env.Remote, result.WantedRefs)
		for _, wanted := range result.Wanted {
			if _, done := b.request.Charts[wanted.Chart]; done {
				continue
			}
			if err := b.renderChart(ctx, env, wanted, output); err != nil || output.Failure != nil {
				return nil, err
			}
		}
	}
}

func (b *build) renderChart(
	ctx context.Context, env render.Env, wanted kustomize.WantedChart, output *render.Output,
) error {
	chart, fields := render.Chart{Dir: b.name(wanted.Dir).Path}, map[string]any{}
	if err := cmp.Or(json.Unmarshal([]byte(wanted.Config), &chart.ChartConfig), json.Unmarshal([]byte(wanted.Config), &fields)); err != nil {
		return err
	}
	fields["apiVersion"], fields["kind"] = "builtin", "HelmChartInflationGenerator"
	entry := b.configAt(wanted.Place)
	if chart.Entry = manifest.Derive(entry.site(nil).Doc.File, fields, entry.site); chart.Entry == nil {
		return fmt.Errorf("%s: a chart's values are past knvet's limits", entry.site(nil).Doc.File.Path)
	}
	if top, isPulled := remote.Top(wanted.Dir); isPulled {
		chart.Dir = wanted.Dir
		if b.pulled[top] {
			env = inPulled(env, top)
		}
	}
	rendered, err := env.Charts(chart).Render(ctx, env)
	if err != nil {
		return err
	}
	output.Inputs = append(output.Inputs, rendered.Inputs...)
	output.Failure, output.Unchecked = rendered.Failure, cmp.Or(output.Unchecked, rendered.Unchecked)
	b.request.PartialCharts[wanted.Chart] = rendered.Unchecked != nil
	output.Warnings = append(output.Warnings, rendered.Warnings...)
	first := len(b.given)
	objects, err := b.give(rendered.Documents)
	b.request.Charts[wanted.Chart] = make([]kustomize.Rendered, len(objects))
	for i, data := range objects {
		b.request.Charts[wanted.Chart][i] = kustomize.Rendered{Data: data, Input: first + i}
	}
	return err
}
