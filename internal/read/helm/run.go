package helm

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/worker"
)

var storedJob = render.NewJob(sdk.Job)

func (j *job) run(ctx context.Context) (result *sdk.Result, err error) {
	request := j.request()
	if request.Schemas, err = j.referredSchemas(ctx); err == nil {
		result, err = storedJob.Run(ctx, j.env.Runner(ctx), request, j.filesOf)
	}
	return result, j.explainEnd(err)
}

var outsideReference = regexp.MustCompile(`"\$ref"\s*:\s*"http`)

// maxSchemaRounds bounds a chain of schemas that refer to each other.
const maxSchemaRounds = 8

// referredSchemas returns what the chart's schemas refer to by URL, as far as that has been pulled.
// Its requests have no values, so all releases of a chart share their results.
func (j *job) referredSchemas(ctx context.Context) ([]sdk.File, error) {
	if j.SkipSchema || !slices.ContainsFunc(j.chart.all(), func(c *chart) bool { return c.refersToURL }) {
		return nil, nil
	}
	request, asked := sdk.Request{Chart: j.chart.digests(), OnlySchemas: true}, map[string]bool{}
	for range maxSchemaRounds {
		result, err := storedJob.Run(ctx, j.env.Runner(ctx), request, j.filesOf)
		if err != nil {
			return nil, err
		}
		before := len(request.Schemas)
		for _, url := range result.WantedSchemas {
			if asked[url] {
				continue
			}
			asked[url] = true
			if data, err := j.env.Remote.Read(remote.Ref{Kind: remote.File, URL: url}); err == nil {
				request.Schemas = append(request.Schemas, sdk.File{Name: url, Data: data})
			}
		}
		if len(request.Schemas) == before {
			break
		}
	}
	return request.Schemas, nil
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
