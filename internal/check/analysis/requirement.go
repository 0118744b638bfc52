package analysis

import (
	"strings"

	"github.com/knvet/knvet/internal/resolve/applier"
	_ "github.com/knvet/knvet/internal/resolve/applier/all" // String lists every applier
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Requirement is what must hold for a rule to run. The docs and explain read it too.
type Requirement struct {
	// Applier matches the appliers that meet it. If it is nil, all do.
	Applier func(*applier.Profile) bool
	// Holds matches the packages that meet it, and Note says so in words. If it is nil, all do.
	Holds func(*target.Sync) bool
	Note  string
}

// The requirements that several rules share.
var (
	// Inventory comes with ordering and lifecycle annotations.
	Inventory  = &Requirement{Applier: cliutils.Uses}
	Kpt        = &Requirement{Applier: under(applier.Kpt)}
	Flux       = &Requirement{Applier: under(applier.Flux)}
	ArgoCD     = &Requirement{Applier: under(applier.ArgoCD)}
	Kubectl    = &Requirement{Applier: under(applier.Kubectl)}
	ConfigSync = &Requirement{Applier: under(applier.ConfigSync)}
	// LikelyConfigSync also holds where a Kptfile is the only sign of the
	// applier. Config Sync may yet sync that package, so its errors are warnings there.
	LikelyConfigSync = &Requirement{Applier: under(applier.ConfigSync), Note: "; a warning where kpt is inferred"}
	// Hierarchy is for a source in that format.
	Hierarchy = &Requirement{
		Applier: under(applier.ConfigSync), Note: "'s hierarchy format", Holds: configsync.IsHierarchy,
	}
)

func under(name applier.Name) func(*applier.Profile) bool {
	return func(p *applier.Profile) bool { return p.Is(name) }
}

// MetBy reports whether some package of the applier can meet the requirement, which may be nil.
func (r *Requirement) MetBy(a *target.Applier) bool {
	return r == nil || r.Applier == nil || r.Applier(&a.Profile)
}

func (r *Requirement) holds(t *target.Sync) bool {
	if r == LikelyConfigSync && t.Inferred && t.Applier.Is(applier.Kpt) {
		return true
	}
	return r == nil || r.MetBy(t.Applier) && (r.Holds == nil || r.Holds(t))
}

// String completes "the rule runs under ...".
func (r *Requirement) String() string {
	if r == nil {
		return "every applier"
	}
	var titles []string
	for _, a := range target.Appliers() {
		if r.MetBy(a) {
			titles = append(titles, a.Title)
		}
	}
	if len(titles) == len(target.Appliers()) {
		return "every applier" + r.Note
	}
	return strings.Join(titles, " and ") + r.Note
}
