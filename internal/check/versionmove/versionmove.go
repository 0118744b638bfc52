// Package versionmove works out whether server-side apply can move a custom resource to another version of its kind.
package versionmove

import (
	"path"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Refusal says why the server cannot bring an object back to the version that it was last applied at.
type Refusal struct {
	From string
	// Field is one that this version lacks. It is nil if the CRD lacks the version.
	Field diag.Path
	// IsWritten is set if the manifest has the field. Otherwise only the stored object does.
	IsWritten bool
}

// Check reports whether the apply of an object over a live one would be refused for its version.
func Check(t *target.Sync, c target.PlacedObject, live *manifest.Object) (Refusal, bool) {
	if !isWhole(c.CRD) || t.ApplyOf(c.Object).Method != applier.ServerSideApply || t.NeverUpdates(c) {
		return Refusal{}, false
	}
	from := lastAppliedVersion(t, live)
	if from == "" || from == c.GVK.Version || c.CRD.MayNeedWebhook() {
		return Refusal{}, false
	}
	crd := c.CRD.Manifest()
	old, current := schemaOf(crd, from), schemaOf(crd, c.GVK.Version)
	if old == nil {
		return Refusal{From: from}, current != nil
	}
	if field := (comparison{}).firstLacking(c.Tree(), current, old, nil); field != nil {
		return Refusal{From: from, Field: field, IsWritten: true}, true
	}
	stored := comparison{}
	if t.FromBase(live) {
		// The base shows the manifest, to which the server has added the defaults of the version that it stores.
		earlier, _ := t.Earlier(c)
		if !isWhole(earlier.CRD) || storageVersion(earlier.CRD.Manifest()) != c.GVK.Version {
			return Refusal{}, false
		}
		stored.withDefaults = true
	}
	field := stored.firstLacking(live.Tree(), current, old, nil)
	return Refusal{From: from, Field: field}, field != nil
}

// isWhole is false for a definition that shows only one of the kind's versions.
func isWhole(crd *catalog.CRD) bool {
	return crd != nil && crd.Source != nil && crd.Source.Is(known.CRD) && !crd.Malformed
}

// lastAppliedVersion is empty if the snapshot does not show it.
func lastAppliedVersion(t *target.Sync, live *manifest.Object) string {
	if t.FromBase(live) {
		return live.GVK.Version
	}
	for _, entry := range live.Metadata.Get("managedFields").Items() {
		isOwn := slices.Contains(t.Applier.FieldManagers, entry.Get("manager").Str())
		if version := entry.Get("apiVersion").Str(); isOwn && version != "" && entry.Get("operation").Str() == "Apply" {
			return path.Base(version)
		}
	}
	return ""
}

func schemaOf(crd *tree.Node, name string) *tree.Node {
	for _, version := range crd.Get("spec", "versions").Items() {
		if version.Get("name").Str() == name {
			return version.Get("schema", "openAPIV3Schema")
		}
	}
	return nil
}

func storageVersion(crd *tree.Node) string {
	for _, version := range crd.Get("spec", "versions").Items() {
		if version.Get("storage").Bool() {
			return version.Get("name").Str()
		}
	}
	return ""
}

// comparison walks a value beside its schemas in the current and in the old version.
type comparison struct {
	// withDefaults counts a field that the value lacks, if the current version has a default for it.
	withDefaults bool
}

// firstLacking returns the first field of the value that the current version declares and the old one does not.
func (c comparison) firstLacking(value, current, old *tree.Node, at diag.Path) diag.Path {
	if old == nil || old.Get("x-kubernetes-preserve-unknown-fields").Bool() {
		return nil
	}
	for i, item := range value.Items() {
		if field := c.firstLacking(&item, current.Get("items"), old.Get("items"), at.Index(i)); field != nil {
			return field
		}
	}
	// The server prunes a map for which the old version declares no field, and does not refuse it.
	if value.Kind() != tree.Map || len(old.Get("properties").Fields()) == 0 {
		return nil
	}
	for _, property := range current.Get("properties").Fields() {
		if field := c.lackingIn(value, &property, old, at); field != nil {
			return field
		}
	}
	return nil
}

// lackingIn is firstLacking for one property of a map.
func (c comparison) lackingIn(parent, property, old *tree.Node, at diag.Path) diag.Path {
	value := parent.Get(property.Key)
	if !value.IsSet() && c.withDefaults {
		value = property.Get("default")
	}
	isHeader := len(at) == 0 && slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, property.Key)
	switch before := old.Get("properties", property.Key); {
	case !value.IsSet() || isHeader:
		return nil
	case before == nil:
		return at.Key(property.Key)
	default:
		return c.firstLacking(value, property, before, at.Key(property.Key))
	}
}
