package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "extensions-group", Code: "KNV1050", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `An object uses the API group extensions.

Its kinds moved to apps, networking.k8s.io and policy, and Kubernetes 1.22
removed the last of them. Use the new group. Fields changed too: workloads need
a selector, and an Ingress has another form of backend.`,
	Example: example.Example{Diff: strings.Replace(example.Deployment, " apiVersion: apps/v1", "-apiVersion: extensions/v1beta1\n+apiVersion: apps/v1", 1)},
	Check: func(p *analysis.Pass) {
		for _, object := range p.Declared {
			if isExtensionsKind(object) {
				message, help := p.Version.Minor.WhyNotServed(object.GVK)
				p.Report(object, diag.Finding{Path: diag.AtAPIVersion, Message: message, Help: help})
			}
		}
	},
})
