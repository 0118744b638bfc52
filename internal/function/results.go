// Package function runs knvet as a KRM function.
package function

import (
	"context"
	"strings"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/engine"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Check runs the engine on a package of items. config is the functionConfig, or nil.
func Check(ctx context.Context, pkg *source.Package, config *tree.Node) (*diag.Result, settings.Settings, error) {
	s := settings.Default()
	if err := s.Load(settings.Config{Object: config, File: "functionConfig"}); err != nil {
		return nil, s, err
	}
	pkg.Exclude = s.Exclude
	result, err := engine.Run(ctx, discover.Items{Package: pkg, Settings: s})
	return result, s, err
}

// Results returns a result for each finding.
func Results(findings []diag.Finding) sdk.Results {
	var results sdk.Results
	for _, f := range findings {
		result := &sdk.Result{Message: message(f), Severity: sdk.Severity(f.Severity), Tags: tags(f)}
		// The specification requires a name in a resourceRef.
		if r := f.Resource; r != nil && r.Name != "" {
			result.ResourceRef = &sdk.ResourceRef{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
		}
		if len(f.Path) > 0 {
			result.Field = &sdk.Field{Path: f.Path.String()}
			if f.Fix != nil && f.Fix.Text != "" {
				result.Field.ProposedValue = f.Fix.Text
			}
		}
		if f.File != "" {
			result.File = &sdk.File{Path: f.File, Index: f.Index}
		}
		results = append(results, result)
	}
	return results
}

// Failure returns the result that says why knvet could not run.
func Failure(err error) *sdk.Result {
	return &sdk.Result{Message: format.Sanitize("knvet could not run: " + err.Error()), Severity: sdk.Error}
}

// message says all that a person needs in one line, since hosts hide tags and files.
func message(f diag.Finding) string {
	text := format.Label(f) + ": " + f.Message
	if clusters := format.Clusters(f); clusters != "" {
		text += " (clusters: " + clusters + ")"
	}
	if f.Help != "" {
		text += "; " + f.Help
	}
	if f.File != "" {
		text += " (" + f.File + ")"
	}
	return format.Sanitize(text)
}

func tags(f diag.Finding) map[string]string {
	tags := map[string]string{"rule": string(f.Rule)}
	if f.Code != "" {
		tags["code"] = string(f.Code)
	}
	for _, alias := range f.Aliases {
		tags["aliases"] = strings.TrimPrefix(tags["aliases"]+","+string(alias), ",")
	}
	if len(f.Clusters) > 0 {
		tags["clusters"] = strings.Join(f.Clusters, ",")
	}
	return tags
}
