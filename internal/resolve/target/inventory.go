package target

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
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
	Object              *Object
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

func newInventory(object *Object, form InventoryForm) Inventory {
	root := object.Tree()
	field := func(keys ...string) InventoryField {
		f := InventoryField{Path: diag.At(keys...)}
		if node := root.Get(keys...); node.IsSet() {
			f.Value = node.Text
		}
		return f
	}
	if form == InKptfile {
		return Inventory{object, form, field("inventory", "namespace"), field("inventory", "name"), field("inventory", "inventoryID")}
	}
	return Inventory{object, form, field("metadata", "namespace"), field("metadata", "name"), field("metadata", "labels", known.InventoryID)}
}

// findInventories lists the package's own inventories. kpt passes over those of subpackages.
func (t *Sync) findInventories() {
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
			t.Inventories = append(t.Inventories, newInventory(object, form))
		}
	}
	// Beside a real inventory, an empty id label means nothing.
	if rest := slices.DeleteFunc(slices.Clone(t.Inventories), func(i Inventory) bool { return i.Form == InConfigMap && i.ID.Value == "" }); len(rest) > 0 {
		t.Inventories = rest
	}
}

// Inventory returns the one complete inventory that kpt would use, if there is one.
func (t *Sync) Inventory() (Inventory, bool) {
	if len(t.Inventories) != 1 {
		return Inventory{}, false
	}
	only := t.Inventories[0]
	return only, only.Form != InConfigMap && only.ID.Value != "" && only.Name.Value != "" && only.Namespace.Value != ""
}
