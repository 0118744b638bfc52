package analysis

import (
	"strings"

	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Requirement is what must hold for a rule to run. The docs and explain read it too.
type Requirement struct {
	// Applier tells the appliers that meet it. If it is nil, all do.
	Applier func(*applier.Profile) bool
	// Holds tells the packages that meet it, and Note says so in words. If it is nil, all do.
	Holds func(*target.Sync) bool
	Note  string
}

// The requirements that several rules share.
var (
	// Inventory comes with ordering and lifecycle annotations.
	Inventory = &Requirement{Applier: func(p *applier.Profile) bool { return p.Inventory != applier.NoInventory }}
	// PackageInventory is for an applier that takes its inventory from the package.
	PackageInventory = &Requirement{Applier: func(p *applier.Profile) bool { return p.Inventory == applier.PackageInventory }}
	// Substitution is for an applier that fills in variables.
	Substitution = &Requirement{Applier: func(p *applier.Profile) bool { return p.FillsInValues }}
	// SourceRules is for what means nothing unless the applier validates its source.
	SourceRules = &Requirement{Applier: validatesSource}
	// LikelySourceRules also holds where a Kptfile is the only sign of the
	// applier. Config Sync may yet sync that package, so its errors are warnings there.
	LikelySourceRules = &Requirement{Applier: validatesSource, Note: "; a warning where kpt is inferred"}
	// Hierarchy is for a source in that format.
	Hierarchy = &Requirement{
		Applier: validatesSource, Note: "'s hierarchy format",
		Holds: func(t *target.Sync) bool { return t.Format == settings.Hierarchy },
	}
)

func validatesSource(p *applier.Profile) bool { return p.ValidatesSource }

// MetBy reports whether some package of the applier can meet the requirement, which may be nil.
func (r *Requirement) MetBy(p *applier.Profile) bool {
	return r == nil || r.Applier == nil || r.Applier(p)
}

func (r *Requirement) holds(t *target.Sync) bool {
	if r == LikelySourceRules && t.Inferred && t.Applier.ReadsKptfile {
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
	for _, name := range applier.Names() {
		if p := applier.Named(name); r.MetBy(p) {
			titles = append(titles, p.Title)
		}
	}
	if len(titles) == len(applier.Names()) {
		return "every applier" + r.Note
	}
	return strings.Join(titles, " and ") + r.Note
}
