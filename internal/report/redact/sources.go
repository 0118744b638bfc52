package redact

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// valuesOf returns the values of the Secrets that syncs give, that their builds read, and that their snapshots hold.
func valuesOf(results *store.Store, targets []*target.Sync) []string {
	c := &collector{store: results}
	return slices.Concat(parallel.Map(targets, c.ofSync)...)
}

// collector serves one revision. It reads each file and snapshot once, however many syncs share it.
type collector struct {
	store     *store.Store
	files     memo.Map[string, bool]
	snapshots memo.Map[*snapshot.Snapshot, bool]
}

func (c *collector) ofSync(t *target.Sync) (values []string) {
	for _, object := range manifest.Objects(t.Package.Documents) {
		values = append(values, valuesIn(object)...)
	}
	// A build may copy a value from a Secret that it then patches or leaves out, or it may fail.
	for _, path := range t.Package.Inputs {
		c.files.Get(path, func() bool {
			values = append(values, c.valuesAt(t.Package.Files, path)...)
			return true
		})
	}
	if t.Live != nil {
		c.snapshots.Get(t.Live, func() bool {
			for _, object := range t.Live.OfKind(known.Secret) {
				values = append(values, valuesIn(object)...)
			}
			return true
		})
	}
	return values
}

func valuesIn(object *manifest.Object) []string {
	if object.Is(known.CRD) {
		return nil
	}
	content := string(object.Content())
	embeds := strings.Contains(content, "Secret") && strings.Contains(content, "ata")
	if !embeds && !strings.Contains(content, "stringData") {
		return nil
	}
	return secret.Collect(object.Tree(), func(string) string { return "" })
}

func (c *collector) valuesAt(files workspace.FS, path string) (values []string) {
	if files == nil || !source.IsManifestName(path) && !known.IsKustomization(path) {
		return nil
	}
	// What cannot be read now gave the build nothing.
	load := func(name string) string {
		data, _ := files.ReadFile(filepath.Join(filepath.Dir(path), name))
		return string(data)
	}
	data, _ := files.ReadFile(path)
	// Schemas are not worth searching, and most other files not worth cutting.
	if !bytes.Contains(data, []byte(manifest.SchemaKey)) && !secret.MayDefine(data) {
		return nil
	}
	for _, document := range (&manifest.File{Data: data}).Documents() {
		if !document.HasSchema() && secret.MayDefine(document.Data) {
			values = append(values, secret.Collect(tree.ParseStored(c.store, document.Data, tree.YAML12), load)...)
		}
	}
	return values
}

// renders says which declared syncs have shown where their inputs end.
type renders struct {
	succeeded map[known.ID]bool
	// holders names the ConfigMaps that syncs take values from, and failedHolders those of the syncs that failed.
	holders, failedHolders map[string]bool
	// broken holds the declarations whose render ended in an error, and brokenHolders names their ConfigMaps.
	broken        map[declaration]bool
	brokenHolders map[string]bool
}

func (r *Redactor) rendersOf(syncs []*target.Sync) renders {
	all := renders{succeeded: map[known.ID]bool{}, holders: map[string]bool{}, failedHolders: map[string]bool{}}
	all.broken, all.brokenHolders = map[declaration]bool{}, map[string]bool{}
	failed := map[*manifest.Object]bool{}
	for _, t := range syncs {
		if declaring := t.Declaration.Object; declaring != nil {
			all.succeeded[idOf(declaring)] = true
			failed[declaring] = failed[declaring] || r.hasUnknownSecrets(t)
			if t.Package.RenderFailure != nil || hasFaultySecret(t) {
				all.broken[declarationOf(declaring)] = true
			}
		}
	}
	for declaring, hasFailed := range failed {
		if hasFailed {
			all.succeeded[idOf(declaring)] = false
		}
		for _, name := range secret.InputHolders(declaring.Tree()) {
			all.holders[name] = true
			all.failedHolders[name] = all.failedHolders[name] || hasFailed
			all.brokenHolders[name] = all.brokenHolders[name] || all.broken[declarationOf(declaring)]
		}
	}
	return all
}

// declaration tells apart the syncs of one name on several clusters, if each has a file of its own.
type declaration struct {
	id   known.ID
	file string
}

func declarationOf(o *manifest.Object) declaration { return declaration{idOf(o), o.Doc.File.Path} }

// idOf leaves out the namespace, which a declaration may get only as it is followed.
func idOf(o *manifest.Object) known.ID { return known.ID{GroupKind: o.GroupKind(), Name: o.Name} }

// hasUnknownSecrets reports whether the sync may have Secrets whose values did not come out.
func (r *Redactor) hasUnknownSecrets(t *target.Sync) bool {
	return r.incomplete.Get(t, func() bool {
		isUnrendered := t.Package.RenderFailure != nil || t.Package.Unbuilt || t.Declaration.Unchecked != nil
		return isUnrendered || hasFaultySecret(t)
	})
}

// hasFaultySecret reports whether a render failed within a Secret, as when its variables cannot be substituted.
func hasFaultySecret(t *target.Sync) bool {
	return slices.ContainsFunc(t.OfKind(known.Secret), func(o *target.Object) bool { return len(o.Doc.Faults) > 0 })
}
