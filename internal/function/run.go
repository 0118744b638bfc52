package function

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Run reads a ResourceList and writes it back with results. It returns the exit
// status, which is 0 only if the output was written whole: a host takes items
// that do not come back for deleted ones.
func Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	list, err := read(stdin)
	if err != nil {
		return diag.ExitCannotRun, fmt.Errorf("%w; as a function knvet reads a ResourceList, and knvet vet checks manifests", err)
	}
	out := bufio.NewWriter(stdout)
	result, s, err := Check(ctx, source.FromResourceList(list), list.Config)
	if err != nil {
		return diag.ExitCannotRun, errors.Join(err, list.Write(out, sdk.Results{Failure(err)}), out.Flush())
	}
	results := Results(result.Findings)
	underKustomize := slices.ContainsFunc(list.Items, func(item *manifest.Document) bool { return item.IsFromKustomize() })
	if underKustomize {
		tellKustomizeUser(stderr, results, s.KustomizeRole)
	}
	if underKustomize && s.KustomizeRole == settings.Validator {
		err = list.WriteInstead(out, []any{decoy}, results)
	} else {
		err = list.Write(out, results)
	}
	if err = errors.Join(err, out.Flush()); err != nil {
		return diag.ExitCannotRun, err
	}
	return result.ExitStatus(), nil
}

func read(stdin io.Reader) (*resourcelist.List, error) {
	data, err := workspace.ReadStream(stdin)
	if err != nil {
		return nil, err
	}
	var file manifest.File
	if file.SetData(data); file.Err != nil {
		return nil, file.Err
	}
	return resourcelist.Parse(file.Data)
}

// tellKustomizeUser repeats the results on stderr, since kustomize shows nothing else.
func tellKustomizeUser(stderr io.Writer, results sdk.Results, role settings.KustomizeRole) {
	for _, result := range results {
		_, _ = fmt.Fprintln(stderr, format.Sanitize(result.String()))
	}
	if role == "" {
		_, _ = fmt.Fprintln(stderr, "knvet: set kustomize-role to validator or transformer, after the list that names knvet; under validators: the build fails without it")
	}
}

// decoy stands in for the items under validators:, where kustomize takes any
// echoed item for a change. Under transformers: no items would mean an empty
// build that succeeds, but this one makes it fail, with its name as the cure.
var decoy = map[string]any{
	"apiVersion": "v1",
	"kind":       "Pod",
	"metadata":   map[string]string{"name": "list-knvet-under-validators"},
	"spec":       map[string]string{"volumes": "kustomize-role is validator, but knvet is listed under transformers"},
}
