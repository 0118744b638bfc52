//go:build conformance

package conformance

import (
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/kube/release"
)

// difference is one way in which knvet is known to disagree with a server. docs/conformance.md lists each.
type difference struct {
	name string
	// These narrow it, if set. The release until is the last that differs.
	apiVersion, kind string
	until            release.Minor
	// server matches the refusal that knvet misses, or knvet each error that the server does not give.
	server, knvet string
}

var knownDifferences = []difference{
	{name: "older releases estimate the cost of some CEL rules higher", kind: "CustomResourceDefinition", until: 29, server: `estimated rule cost exceeds budget`},
	{name: "only the storage version declares an embedded resource", apiVersion: "example.com/v1beta1", server: `^spec\.(hook|resources\[\d+\])\.(apiVersion|kind|metadata): Invalid value`},
	{name: "the server names a nameless object, which kubectl does not send", knvet: `^missing-name `},
	{name: "the test's server does not give a Pod the default account", kind: "Pod", server: `^[^,]*must not be specified when serviceAccountName is not set$`},
	{name: "1.34 validates two fields of a claim, though their gates are off", apiVersion: "resource.k8s.io/v1", until: 34, server: `\.(tolerations|distinctAttribute)`},
}

func knownDifference(o outcome) (name string, known bool) {
	i := slices.IndexFunc(knownDifferences, func(d difference) bool { return d.explains(o) })
	if i < 0 {
		return "", false
	}
	return knownDifferences[i].name, true
}

func (d difference) explains(o outcome) bool {
	switch {
	case d.apiVersion != "" && d.apiVersion != o.content["apiVersion"], d.kind != "" && d.kind != o.gvk().Kind, d.until != 0 && o.release > d.until:
		return false
	case o.refusal != "":
		return d.server != "" && regexp.MustCompile(d.server).MatchString(o.refusal)
	}
	return d.knvet != "" && !slices.ContainsFunc(o.errors, func(r reported) bool { return !regexp.MustCompile(d.knvet).MatchString(r.String()) })
}
