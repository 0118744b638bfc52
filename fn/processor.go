// Package fn lets a Go program that is built on the kpt function SDK run
// knvet. It is knvet's only API for other programs.
package fn

import (
	"context"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/function"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
)

// Processor returns knvet as a processor for the SDK's AsMain, Run, Execute and Chain.
//
// It takes its settings from the list's functionConfig, which is a ConfigMap, a
// Knvet object, or empty. It appends a result for each finding and never changes
// an item, whatever kustomize-role says. It returns false if a finding is at or
// above fail-on, and an error as well if knvet could not run.
func Processor() sdk.ResourceListProcessorFunc {
	return func(list *sdk.ResourceList) (bool, error) {
		result, err := check(list)
		if err != nil {
			list.Results = append(list.Results, function.Failure(err))
			return false, err
		}
		list.Results = append(list.Results, function.Results(result.Findings)...)
		return result.ExitStatus() == diag.ExitClean, nil
	}
}

func check(list *sdk.ResourceList) (result *diag.Result, err error) {
	var config *tree.Node
	if list.FunctionConfig != nil {
		if config, _, err = tree.FromYAML(list.FunctionConfig.CopyToResourceNode().YNode(), tree.YAML12); err != nil {
			return nil, err
		}
	}
	pkg := &source.Package{}
	for i, item := range list.Items {
		content := manifest.Document{Data: []byte("null")}
		if item != nil {
			content = manifest.Document{Node: item.CopyToResourceNode().YNode()}
		}
		pkg.Documents = append(pkg.Documents, resourcelist.Item(i, content))
	}
	result, _, err = function.Check(context.Background(), pkg, config)
	return result, err
}
