package rego

import (
	"context"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"

	"github.com/knvet/knvet/internal/support/memo"
)

// Area is a part of data.inventory. An empty field stands for any value.
type Area struct{ Namespace, Kind, Name string }

// Entry is an object in data.inventory. A cluster-scoped one has no namespace.
type Entry struct {
	Namespace, APIVersion, Kind, Name string
	Object                            Value
}

// Inventory is data.inventory. A nil one is empty.
type Inventory struct {
	entries func() []Entry
	data    func() *ast.Term
	indexes memo.Map[*join, keyIndex]
}

// NewInventory asks for the entries when a policy first reads them.
func NewInventory(entries func() []Entry) *Inventory {
	inventory := &Inventory{entries: sync.OnceValue(entries)}
	inventory.data = sync.OnceValue(func() *ast.Term { return dataOf(inventory.entries()) })
	return inventory
}

// where returns the entries that sees picks. A nil one picks all.
func (inventory *Inventory) where(sees func(position int) bool) *Inventory {
	if sees == nil {
		return inventory
	}
	return NewInventory(func() (kept []Entry) {
		for i, e := range inventory.entries() {
			if sees(i) {
				kept = append(kept, e)
			}
		}
		return kept
	})
}

// at is like where, among the entries at some positions.
func (inventory *Inventory) at(positions []int, sees func(position int) bool) *Inventory {
	var kept []Entry
	for _, i := range positions {
		if sees == nil || sees(i) {
			kept = append(kept, inventory.entries()[i])
		}
	}
	return NewInventory(func() []Entry { return kept })
}

func dataOf(entries []Entry) *ast.Term {
	root := branch{}
	for _, e := range entries {
		keys := []string{"inventory", "namespace", e.Namespace, e.APIVersion, e.Kind}
		if e.Namespace == "" {
			keys = []string{"inventory", "cluster", e.APIVersion, e.Kind}
		}
		at := root
		for _, key := range keys {
			if at[key] == nil {
				at[key] = branch{}
			}
			at = at[key].(branch)
		}
		at[e.Name] = e.Object
	}
	return root.toTerm()
}

// branch is an inventory under construction. OPA hashes a value as it is inserted, so that must be complete by then.
type branch map[string]interface{ toTerm() *ast.Term }

func (v Value) toTerm() *ast.Term { return v.term }

func (b branch) toTerm() *ast.Term {
	fields := make([][2]*ast.Term, 0, len(b))
	for key, value := range b {
		fields = append(fields, ast.Item(ast.StringTerm(key), value.toTerm()))
	}
	return ast.ObjectTerm(fields...)
}

func (inventory *Inventory) root() ast.Value {
	if inventory == nil {
		return ast.NewObject()
	}
	return inventory.data().Value
}

// store serves an inventory to OPA, which only reads.
type store struct {
	storage.Store
	inventory *Inventory
}

func (s store) Read(_ context.Context, _ storage.Transaction, path storage.Path) (any, error) {
	if len(path) > 0 && path[0] == "inventory" {
		if value, err := s.inventory.root().Find(path.Ref(ast.DefaultRootDocument)[1:]); err == nil {
			return value, nil
		}
		// Path.Ref takes a name of digits for an index.
		keys := make(ast.Ref, len(path))
		for i, key := range path {
			keys[i] = ast.StringTerm(key)
		}
		if value, err := s.inventory.root().Find(keys); err == nil {
			return value, nil
		}
	}
	return nil, &storage.Error{Code: storage.NotFoundErr}
}

// areaOf returns what a reference below data.inventory searches, and whether it names one object.
func areaOf(keys []ast.Value) (area Area, exact bool) {
	key := func(i int) string {
		if i >= len(keys) {
			return ""
		}
		text, _ := keys[i].(ast.String)
		return string(text)
	}
	switch key(0) {
	case "namespace":
		area = Area{Namespace: key(1), Kind: key(3), Name: key(4)}
		return area, area.Namespace != "" && key(2) != "" && area.Kind != "" && area.Name != ""
	case "cluster":
		area = Area{Kind: key(2), Name: key(3)}
		return area, key(1) != "" && area.Kind != "" && area.Name != ""
	}
	return Area{}, false
}
