// Package kpt models kpt live apply.
package kpt

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{target.Basic{Effects: effects}}) }

var profile = applier.Profile{
	Name: applier.Kpt, Title: "kpt live apply",

	Keywords:           []string{known.InventoryID, known.Kptfile.Group},
	ReadsFile:          func(file *manifest.File) bool { return !file.IsJSON() && !file.KrmIgnored },
	Parse:              manifest.ParseOptions{Dialect: tree.YAML12},
	Setters:            applier.SettersRun,
	LocalConfig:        applier.LocalConfigParsed,
	RefusesRepeatedKey: true,
	Duplicates:         applier.DuplicatesLost,

	Order: applier.Order{
		StepOf:           func(*manifest.Object) applier.Step { return applier.Step{} },
		WaitsFor:         applier.RunsPodsOrVolume,
		LooksUpKind:      func(*manifest.Object) bool { return true },
		SortsDefinitions: true,
		KindHelp:         "move the definition to a package of its own, and apply that first; depends-on does not help",
	},
	FieldManagers: []string{"kubectl"},
	Annotations:   []string{known.OwningInventory},

	AlwaysPrunes: true,
	Keep:         cliutils.Keep,
}

var effects = applier.Effects{
	applier.Invalid:        {Blocks: diag.BlocksSync, Text: "kpt live apply would stop and apply nothing"},
	applier.UnknownKind:    {Blocks: diag.BlocksSync},
	applier.UnknownVersion: {Blocks: diag.BlocksSync},
}

type behavior struct{ target.Basic }

func (behavior) Detect(documents []*manifest.Document) (target.Choice, target.Evidence) {
	declaresInventory := func(d *manifest.Document) bool {
		return slices.ContainsFunc(d.Objects, func(o *manifest.Object) bool { return inventoryForm(o) != 0 }) &&
			profile.Reads(d.File)
	}
	switch {
	case slices.ContainsFunc(documents, declaresInventory):
		return target.Choice{Reason: "the package declares an inventory"}, target.ByInventory
	case slices.ContainsFunc(documents, isKptfile):
		return target.Choice{Reason: "the package has a Kptfile", Published: true}, target.ByFile
	default:
		return target.Choice{}, target.NoEvidence
	}
}

func isKptfile(d *manifest.Document) bool {
	return !d.File.KrmIgnored && (d.File.IsKptfile() || len(d.Objects) == 1 && d.Objects[0].Is(known.Kptfile))
}

// Renderer builds no kustomization in a package of kpt's own.
func (b behavior) Renderer(dir follow.Directory) render.Renderer {
	if dir.Has(known.KptfileName) {
		return nil
	}
	return b.Basic.Renderer(dir)
}

func (behavior) Layout(*source.Package, settings.Settings) (target.Layout, error) {
	return &layout{}, nil
}

func (behavior) Prune(t *target.Sync, id known.ID, live *manifest.Object) target.PruneAction {
	return cliutils.Prune(t, id, live)
}

func (behavior) Plan(t *target.Sync) *target.Plan {
	return cliutils.Plan(t, cliutils.Client{
		Start:    func() *target.Plan { return &target.Plan{Previous: previous(t)} },
		Drops:    func(*target.Object) bool { return false },
		NotOwned: cliutils.NotOwned,
	})
}

// previous leaves out what the base applied under another inventory, since kpt knows nothing of that.
func previous(t *target.Sync) map[known.ID]*manifest.Object {
	applied := cliutils.Recorded(t)
	if t.Base == nil || t.Base.Sync == nil {
		return applied
	}
	before, now := cliutils.InventoryOf(t.Base.Sync), cliutils.InventoryOf(t)
	isSame := before.Group == now.Group && before.ID == now.ID
	if !before.Known || isSame || t.Declaration.Removed {
		maps.Copy(applied, cliutils.AppliedInBase(t))
	}
	return applied
}
