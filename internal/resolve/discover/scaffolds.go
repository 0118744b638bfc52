package discover

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
)

// scaffolderTemplate is Backstage's. The directories that it fetches hold charts and manifests with placeholders.
var scaffolderTemplate = schema.GroupKind{Group: "scaffolder.backstage.io", Kind: "Template"}

// toolGroups are those of tools whose files look like manifests, metadata included, and never go to a cluster.
var toolGroups = []string{"backstage.io", scaffolderTemplate.Group, "eksctl.io", "k3d.io"}

// scaffoldsIn returns the directories from which Backstage makes other repositories.
func scaffoldsIn(index *scan.Index) workspace.Scope {
	dirs := workspace.Scope{}
	for _, template := range index.Objects(scaffolderTemplate) {
		for _, step := range template.Tree().Get("spec", "steps").Items() {
			if dir := filepath.Clean(step.Get("input", "url").Str()); step.Get("action").Str() == "fetch:template" && dir != "." && filepath.IsLocal(dir) {
				dirs[filepath.Join(filepath.Dir(template.Doc.File.Absolute), dir)] = true
			}
		}
	}
	return dirs
}
