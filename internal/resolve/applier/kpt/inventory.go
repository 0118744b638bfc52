package kpt

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/target"
)

// InventoryForm is one of the ways to declare kpt's inventory.
type InventoryForm uint8

// The forms.
const (
	InResourceGroup InventoryForm = iota + 1
	InKptfile
	// InConfigMap is what kpt 0.x used.
	InConfigMap
)

// Inventory is a declaration of the package's inventory, complete or not.
type Inventory struct {
	Object              *target.Object
	Form                InventoryForm
	Namespace, Name, ID InventoryField
}

// InventoryField is a part of an inventory, and where it is or should be written.
type InventoryField struct {
	Value string
	Path  diag.Path
}

func inventoryForm(o *manifest.Object) InventoryForm {
	switch {
	case o.Is(known.ResourceGroup):
		return InResourceGroup
	case o.Is(known.Kptfile) && o.Tree().Get("inventory").IsSet():
		return InKptfile
	case o.Is(known.ConfigMap) && o.Metadata.Get("labels", known.InventoryID) != nil:
		return InConfigMap
	default:
		return 0
	}
}

func newInventory(object *target.Object, form InventoryForm) Inventory {
	root := object.Tree()
	field := func(keys ...string) InventoryField {
		f := InventoryField{Path: diag.At(keys...)}
		if node := root.Get(keys...); node.IsSet() {
			f.Value = node.Text
		}
		return f
	}
	if form == InKptfile {
		return Inventory{
			Object: object, Form: form, Namespace: field("inventory", "namespace"), Name: field("inventory", "name"),
			ID: field("inventory", "inventoryID"),
		}
	}
	return Inventory{
		Object: object, Form: form, Namespace: field("metadata", "namespace"), Name: field("metadata", "name"),
		ID: field("metadata", "labels", known.InventoryID),
	}
}

// findInventories lists the package's own inventories. kpt passes over those of subpackages.
func findInventories(t *target.Sync) (all []Inventory) {
	subpackages := map[string]bool{}
	for _, document := range t.Documents {
		if document.File.IsKptfile() && document.File.Dir() != "." && !t.Package.Partial {
			subpackages[document.File.Dir()] = true
		}
	}
	for _, object := range t.All {
		switch form := inventoryForm(object.Object); {
		case form == 0 || form == InConfigMap && object.Local:
		case form == InConfigMap || !workspace.Scope(subpackages).Has(object.Doc.File.Dir()):
			all = append(all, newInventory(object, form))
		}
	}
	// Beside a real inventory, an empty id label means nothing.
	isEmptyLabel := func(i Inventory) bool { return i.Form == InConfigMap && i.ID.Value == "" }
	if rest := slices.DeleteFunc(slices.Clone(all), isEmptyLabel); len(rest) > 0 {
		return rest
	}
	return all
}

// Inventories lists the inventories that the package declares, whatever its applier.
func Inventories(t *target.Sync) []Inventory {
	if own, isKpt := t.Layout.(*layout); isKpt {
		return own.inventories
	}
	return findInventories(t)
}

// InventoryOf returns the one complete inventory that kpt would use, if there is one.
func InventoryOf(t *target.Sync) (Inventory, bool) {
	all := Inventories(t)
	if len(all) != 1 {
		return Inventory{}, false
	}
	only := all[0]
	return only, only.Form != InConfigMap && only.ID.Value != "" && only.Name.Value != "" && only.Namespace.Value != ""
}

// layout is flat, and knows the package's inventories.
type layout struct {
	target.Flat
	inventories []Inventory
}

func (l *layout) Select(t *target.Sync) {
	l.Flat.Select(t)
	l.inventories = findInventories(t)
	for _, group := range t.OfKind(known.ResourceGroup) {
		group.IsInventory = true
	}
}

// Inventory implements cliutils.Layout.
func (*layout) Inventory(t *target.Sync) cliutils.Inventory {
	declared, complete := InventoryOf(t)
	inventory := cliutils.Inventory{
		Group: known.ID{GroupKind: known.ResourceGroup, Namespace: declared.Namespace.Value, Name: declared.Name.Value},
		ID:    declared.ID.Value, Policy: t.Settings.InventoryPolicy, Known: complete,
	}
	if !complete {
		return inventory
	}
	if live := t.Live.Get(inventory.Group); live != nil {
		id, labelled := live.Label(known.InventoryID)
		inventory.LiveID, inventory.Renamed = id, labelled && id != inventory.ID
	} else if before := inventoryInBase(t); before.Group == inventory.Group && !t.Live.Lacks(inventory.Group) {
		inventory.LiveID, inventory.Renamed = before.ID, before.ID != inventory.ID
	}
	return inventory
}

// inventoryInBase returns the zero value unless kpt applied the sync in the base, under a complete inventory.
func inventoryInBase(t *target.Sync) cliutils.Inventory {
	if t.Base == nil {
		return cliutils.Inventory{}
	}
	return knownInventory(t.Base.Sync)
}

// knownInventory returns the zero value unless kpt applies the sync, which may be nil, under a complete inventory.
func knownInventory(t *target.Sync) cliutils.Inventory {
	if t == nil || !t.Applier.Is(applier.Kpt) {
		return cliutils.Inventory{}
	}
	if inventory := cliutils.InventoryOf(t); inventory.Known {
		return inventory
	}
	return cliutils.Inventory{}
}
