package target

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Choice is the applier of a package, and how sure knvet is of it.
type Choice struct {
	Applier *applier.Profile
	// Reason completes "the applier is kpt, as ...".
	Reason   string
	Inferred bool
	// Published is set for a kpt package without an inventory: the usual
	// published one, which may be a part of something larger.
	Published bool
	// ByDefault is set if no setting or sign names the applier, and Assumed if the repository around the package does not either.
	ByDefault, Assumed bool
}

// SetApplier returns the applier that the settings name or imply, if any.
func SetApplier(s settings.Settings) (Choice, bool) {
	implied := Choice{Applier: applier.ConfigSync, Inferred: true}
	switch {
	case s.Applier != nil:
		return Choice{Applier: s.Applier, Reason: "it is set"}, true
	case s.SourceFormat != "":
		implied.Reason = "source-format is set"
	case s.SyncName != "":
		implied.Reason = "sync-name is set"
	case len(s.Clusters) > 0:
		implied.Reason = "clusters is set"
	default:
		return Choice{}, false
	}
	return implied, true
}

// InferApplier goes by the first sign that the package shows.
func InferApplier(documents []*manifest.Document) Choice {
	shows := func(p *applier.Profile, sign func(*manifest.Object) bool) bool {
		return slices.ContainsFunc(documents, func(d *manifest.Document) bool {
			return slices.ContainsFunc(d.Objects, sign) && p.Reads(d.File)
		})
	}
	choice := Choice{Applier: applier.ConfigSync, Inferred: true}
	switch {
	case shows(applier.Kpt, func(o *manifest.Object) bool { return inventoryForm(o) != 0 }):
		choice.Applier, choice.Reason = applier.Kpt, "the package declares an inventory"
	case shows(applier.ConfigSync, speaksToConfigSync):
		choice.Reason = "the package uses its annotations or kinds"
	case slices.ContainsFunc(documents, isKptfile):
		choice.Applier, choice.Reason, choice.Published = applier.Kpt, "the package has a Kptfile", true
	default:
		choice.Reason, choice.ByDefault = "it is the default", true
	}
	return choice
}

// MayShowApplier reports whether text has a word that some sign needs.
func MayShowApplier(text []byte) bool {
	return slices.ContainsFunc([]string{known.ConfigManagementGroup, known.ConfigSyncGroup, known.InventoryID, known.Kptfile.Group},
		func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func isKptfile(d *manifest.Document) bool {
	return !d.File.KrmIgnored && (d.File.IsKptfile() || len(d.Objects) == 1 && d.Objects[0].Is(known.Kptfile))
}

func speaksToConfigSync(o *manifest.Object) bool {
	if o.Is(known.Repo) || o.Is(known.ClusterSelector) || o.Is(known.NamespaceSelector) {
		return true
	}
	for _, annotation := range o.Annotations.Fields() {
		if known.IsReservedKey(annotation.Key) {
			return true
		}
	}
	return false
}

// IsServerSide reports whether the applier would apply server-side.
func IsServerSide(s settings.Settings, p *applier.Profile) bool {
	if s.ServerSide != nil && !p.AlwaysServerSide {
		return *s.ServerSide
	}
	return p.ServerSide
}

// MethodOf says how the applier would send the object.
func (t *Sync) MethodOf(o *Object) applier.Method {
	method := applier.ClientSideApply
	if t.Declaration != nil && t.Declaration.Replace {
		method = applier.Replace
	} else if t.ServerSide {
		method = applier.ServerSideApply
	}
	if t.Applier.MethodOf != nil {
		return t.Applier.MethodOf(o.Object, method)
	}
	return method
}

// GeneratesName reports whether the object has generateName in place of a name, and the applier takes that.
// A loose file may be a hook, or meant for kubectl create.
func (t *Sync) GeneratesName(o *Object) bool {
	return o.Name == "" && !o.Metadata.Get("name").IsSet() && o.Metadata.Get("generateName").Str() != "" &&
		(t.Declaration.Loose || t.Applier.GeneratesName != nil && (t.Applier.GeneratesName(o.Object) || t.MethodOf(o) == applier.Replace))
}
