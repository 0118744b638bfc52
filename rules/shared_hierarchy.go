package rules

import (
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What several rules ask of an object's place in a hierarchy.

// isWronglyNamespaced leaves out the kinds that Config Sync drops before it looks at scopes.
func isWronglyNamespaced(p *analysis.Pass, o *target.Object) bool {
	return o.Scope == catalog.ClusterScoped && (o.Namespace != "" || configsync.TreeOf(p.Sync).Implied(o) != "") &&
		!selectsClusters(p, o)
}

func selectsClusters(p *analysis.Pass, o *target.Object) bool {
	return p.Applier.Is(applier.ConfigSync) && (o.Is(known.Cluster) || o.Is(known.ClusterSelector))
}

func contradictsDirectory(p *analysis.Pass, o *target.Object) bool {
	return configsync.IsHierarchy(p.Sync) && o.Namespace != "" && !o.Is(known.Namespace) && o.Namespace != directoryName(o)
}

func directoryName(o *target.Object) string { return path.Base(o.Doc.File.Dir()) }

func hasNamespace(p *analysis.Pass, o *target.Object) bool {
	return o.Namespace != "" || configsync.TreeOf(p.Sync).Implied(o) != ""
}

func isInOtherDirectory(namespace *target.Object) bool {
	dir := directoryName(namespace)
	return namespace.Name != "" && namespace.Name != dir && dir != known.NamespacesDir
}

// onAny returns the clusters that select any of the objects.
func onAny(objects []*target.Object) (on clusterset.Set) {
	for _, object := range objects {
		on = on.Or(object.On)
	}
	return on
}

// isInherited reports whether the object is in an abstract directory, and belongs under namespaces/.
func isInherited(p *analysis.Pass, o *target.Object) bool {
	return configsync.InTree(o) && len(configsync.TreeOf(p.Sync).Declared(o.Doc.File.Dir())) == 0 &&
		o.Scope != catalog.ClusterScoped
}

// homeDirectory returns the top directory for the object's kind, or "" if its scope is unknown.
func homeDirectory(o *target.Object) string {
	switch kind := o.GroupKind(); {
	case kind == known.Repo || kind == known.HierarchyConfig:
		return known.SystemDir
	case kind == known.Cluster || kind == known.ClusterSelector:
		return known.ClusterRegistryDir
	case kind == known.Namespace || kind == known.NamespaceSelector || o.Scope == catalog.Namespaced:
		return known.NamespacesDir
	case o.Scope == catalog.ClusterScoped:
		return known.ClusterDir
	default:
		return ""
	}
}

// olderPlacementCodes returns the codes that Config Sync's error table still gives for a misplaced object.
func olderPlacementCodes(o *target.Object) []diag.Code {
	switch {
	case configsync.TopDir(o.Doc.File) == known.SystemDir:
		return diag.Codes("KNV1024")
	case homeDirectory(o) == known.SystemDir:
		return diag.Codes("KNV1033")
	default:
		return nil
	}
}
