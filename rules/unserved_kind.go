package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unserved-kind", Code: "KNV1021", MoreAliases: diag.Codes("KNV1006", "KNV2009"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `The cluster does not serve this kind at this API version.

The kind is misspelt, its version has been removed or is newer than the
cluster, or its CRD does not serve that version. The finding names the release
that made the change, and the successor. Set kubernetes-version to the
cluster's own release; knvet assumes the newest.`,
	Example: example.Example{Diff: `
-apiVersion: policy/v1beta1
+apiVersion: policy/v1
 kind: PodDisruptionBudget
 metadata:
   name: web
 spec:
   maxUnavailable: 1
   selector:
     matchLabels: {app: web}`},
	Check: checkUnservedKind,
})

func checkUnservedKind(p *analysis.Pass) {
	for object := range p.Selected() {
		// Config Sync does not apply its directives, but it knows them at one version only.
		// It looks up the kind of an unmanaged object too.
		looksUp := p.Sends(object) || known.IsDirective(object.GroupKind()) ||
			configsync.IsUnmanaged(object) && configsync.SkipsForItsKind(p.Sync, object)
		if object.Availability != catalog.Unserved || !looksUp {
			continue
		}
		f := unservedEffect(p, object).Of(diag.Finding{Path: diag.AtAPIVersion})
		switch crd := object.CRD; {
		case crd == nil:
			f.Message, f.Help = p.Version.Minor.WhyNotServed(object.GVK)
			_, exists := release.Scope(object.GroupKind())
			if _, elsewhere := p.Version.Minor.Successor(object.GVK); !exists && !elsewhere && !isExtensionsKind(object) {
				f.Path = diag.AtKind
			}
			if file, found := fileThatEnables(p, object); found {
				f.Doubts, f.Group = f.Doubts.With(diag.APIMayBeEnabled, file), object.APIVersion
				p.MarkUnchecked(object, "its API is off by default, and the apis setting does not name it")
			}
		case len(crd.Served) == 0:
			f.Message, f.Help = "the CRD of "+object.Kind+" serves no version", "set served: true on one of its versions"
		case crd.Retired != "":
			f.Message = fmt.Sprintf("%s is no longer served at version %s", object.Kind, object.GVK.Version)
			f.Help = fmt.Sprintf("use %s/%s, or name the cluster's older release in crdSources and run "+
				"knvet crds pull --update", object.GVK.Group, crd.Served[0])
			f.Doubts = f.Doubts.With(diag.ForeignDefinition, crd.Origin)
		default:
			f.Message = fmt.Sprintf("%s is not served at version %s", object.Kind, object.GVK.Version)
			f.Help = fmt.Sprintf("use %s/%s", object.GVK.Group, strings.Join(crd.Served, " or "))
		}
		if object.Is(known.Repo) {
			f.Aliases = diag.Codes("KNV1006")
		} else if !p.HasUnknownKind(object) {
			f.Aliases = diag.Codes("KNV2009")
		}
		p.Report(object, f)
	}
}

// fileThatEnables looks for the object's API in a configuration of Talos, kubeadm, k3s, kind or the like.
// Nothing says which cluster that is for, so it counts only while the settings name no API.
func fileThatEnables(p *analysis.Pass, o *target.Object) (path string, found bool) {
	if _, exists := p.Version.Minor.Has(o.GVK); !exists || len(p.Settings.APIs) > 0 {
		return "", false
	}
	for _, passage := range slices.Concat(p.Passages("runtime-config"), p.Passages("runtimeConfig")) {
		if _, serves := p.Version.Minor.Serves(o.GVK, release.APIsEnabledIn(passage.Text)); serves {
			return passage.File.Path, true
		}
	}
	return "", false
}

func unservedEffect(p *analysis.Pass, o *target.Object) applier.Effect {
	switch {
	case p.HasUnknownKind(o):
		return p.Applier.Effect(applier.UnknownKind)
	case isVersionSwitchedOff(p, o):
		return applier.Effect{}
	default:
		return p.Applier.Effect(applier.UnknownVersion)
	}
}

// isVersionSwitchedOff reports whether the package's own CRD lists the object's version with served: false.
// An applier that reads that CRD expects the version to come, and so sends the object.
func isVersionSwitchedOff(p *analysis.Pass, o *target.Object) bool {
	return o.CRD != nil && slices.ContainsFunc(p.OfKind(known.CRD), func(crd *target.Object) bool {
		return crd.Object == o.CRD.Source && slices.ContainsFunc(crd.Tree().Get("spec", "versions").Items(), func(version tree.Node) bool {
			return version.Get("name").Str() == o.GVK.Version
		})
	})
}
