package helm

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/worker"
)

var storedJob = render.NewJob(sdk.Job)

// maxSchemaRounds bounds a chain of schemas that refer to each other.
const maxSchemaRounds = 8

// run renders the release, and does so again while its schemas refer to more that have been pulled.
func (j *job) run(ctx context.Context) (*sdk.Result, error) {
	request := j.request()
	for round := 1; ; round++ {
		result, err := storedJob.Run(ctx, j.env.Runner(ctx), request, j.filesOf)
		if err != nil {
			return nil, j.explainEnd(err)
		}
		before := len(request.Schemas)
		for _, url := range result.WantedSchemas {
			if data, err := j.env.Remote.Read(remote.Ref{Kind: remote.File, URL: url}); err == nil {
				request.Schemas = append(request.Schemas, sdk.File{Name: url, Data: data})
			}
		}
		if len(request.Schemas) == before || round == maxSchemaRounds {
			return result, nil
		}
	}
}

// filesOf answers a worker that does not have a chart yet.
func (j *job) filesOf(digest sdk.Digest) sdk.Files {
	return sdk.Files{List: j.chart.withDigest(digest).list()}
}

func (j *job) explainEnd(err error) error {
	_, pastLimit := errors.AsType[*child.LimitError](err)
	_, crashed := errors.AsType[worker.CrashError](err)
	if pastLimit || crashed {
		return failAt(j.declaredSite(), "the chart's render "+err.Error(),
			"look for a loop or an include without end, or raise build-timeout")
	}
	return err
}

func (j *job) request() sdk.Request {
	probed := j.probedAPIs()
	return sdk.Request{
		Options: j.Options, Chart: j.chart.digests(), Missing: slices.Sorted(maps.Keys(j.missing)),
		Name: j.Name, Namespace: j.Namespace,
		Defaults: encoded(j.defaults), Values: encoded(j.given),
		Placeholders: j.Known == PlaceholderValues, Wraps: j.chart.wrapped(),
		KubeVersion: j.kubeVersion(), APIVersions: j.apiVersions(probed), ProbedAPIs: probed,
	}
}

func encoded(layers []layer) []sdk.Layer {
	all := make([]sdk.Layer, len(layers))
	for i, l := range layers {
		all[i] = l.encoded
	}
	return all
}
