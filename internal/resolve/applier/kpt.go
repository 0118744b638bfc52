package applier

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Kpt is kpt live apply.
var Kpt = register(Profile{
	Name: "kpt", Title: "kpt live apply",

	ReadsFile:          func(file *manifest.File) bool { return !file.IsJSON() && !file.KrmIgnored },
	Parse:              manifest.ParseOptions{Dialect: tree.YAML12},
	ReadsKptfile:       true,
	LocalConfig:        LocalConfigParsed,
	RefusesRepeatedKey: true,

	Duplicates: DuplicatesLost,
	StopsAll:   "kpt live apply would stop and apply nothing",

	OnUnknownKind:    Effect{Blocks: diag.BlocksSync},
	OnUnknownVersion: Effect{Blocks: diag.BlocksSync},
	Order: Order{
		StepOf: func(*manifest.Object) Step { return Step{} }, WaitsFor: runsPodsOrVolume, LooksUpKind: everyObject, SortsDefinitions: true,
		KindHelp: "move the definition to a package of its own, and apply that first; depends-on does not help",
	},
	FieldManagers: []string{"kubectl"},
	Annotations:   []string{known.OwningInventory},

	Inventory: PackageInventory, AlwaysPrunes: true,
	Keep: Annotation{known.OnRemove, "keep"},
})
