package configsync

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// On GKE, the fleet's API creates the RootSync from an apply spec, and the operator from a ConfigManagement object.

const defaultRootSync = "root-sync"

// configManagement follows the source that the object names in spec.git.
var configManagement = follow.Follower{
	Kind: known.ConfigManagement, Applier: applier.ConfigSync, StaysInPackage: true,
	Sources: managedSources,
	IsPatch: func(o *manifest.Object) bool { return len(managedSources(o)) == 0 },
	Follow:  followConfigManagement,
}

func managedSources(o *manifest.Object) []follow.Source {
	git := o.Get("spec", "git")
	url := git.Get("syncRepo").Str()
	if url == "" {
		return nil
	}
	field := diag.At("spec", "git", "policyDir")
	return []follow.Source{{Key: url, URL: url, Path: git.Get("policyDir").Str(), Field: field}}
}

func followConfigManagement(c follow.Context, o *manifest.Object) []follow.Sync {
	named := managedSources(o)
	if len(named) == 0 {
		return nil
	}
	spec := o.Get("spec")
	sync := follow.Sync{Applier: applier.ConfigSync, Configure: func(s *settings.Settings) {
		s.SyncName, s.SourceFormat = defaultRootSync, rootFormat(spec)
		if name := spec.Get("clusterName").Str(); name != "" && len(s.Clusters) == 0 {
			s.Clusters = []string{name}
		}
	}}
	_, sync.Dir, _ = c.Locate(named[0], &sync)
	return []follow.Sync{sync}
}

// rootSyncOfApplySpec returns the RootSync that gcloud's fleet config-management apply makes of a file, or nil.
func rootSyncOfApplySpec(file *manifest.File) *manifest.Object {
	if !bytes.Contains(file.Data, []byte(known.ApplySpecKey)) {
		return nil
	}
	root, _, _ := tree.Parse(file.Data, tree.YAML11)
	spec := root.Get("spec", "configSync")
	url := spec.Get("syncRepo").Str()
	isDisabled := spec.Get("enabled").IsSet() && !spec.Get("enabled").Bool()
	if !root.Get(known.ApplySpecKey).IsSet() || url == "" || isDisabled {
		return nil
	}
	kind := sourceType(spec)
	content := map[string]any{
		"apiVersion": known.ConfigSyncGroup + "/v1beta1", "kind": known.RootSync.Kind,
		"metadata": map[string]any{"name": defaultRootSync, "namespace": known.ControllerNamespace},
		"spec": map[string]any{
			"sourceType": kind, "sourceFormat": rootFormat(spec),
			kind: map[string]any{"repo": url, "image": url, "dir": spec.Get("policyDir").Str()},
		},
	}
	document := &manifest.Document{File: file, Line: 1, Data: file.Data}
	return manifest.Derive(file, content, func(path diag.Path) manifest.Site {
		field := spec.Get("syncRepo")
		if slices.Equal(path, diag.At("spec", kind, "dir")) {
			field = cmp.Or(spec.Get("policyDir"), field)
		}
		return manifest.Site{Doc: document, At: field.Start}
	})
}
