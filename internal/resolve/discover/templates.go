package discover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// filledInKeys are the fields in which no applier would take a placeholder.
var filledInKeys = []string{"replicas", "port", "containerPort", "targetPort"}

// setTemplatesAside makes one unchecked sync of each directory whose placeholders a script is to fill in.
// That is a package with placeholders, or the outermost kpt package around it.
func (s *search) setTemplatesAside() {
	var packages []*node
	for n := range s.tree.active() {
		if n.parent == nil && n.mayBeTemplate() {
			packages = append(packages, n)
		}
	}
	placeholders := map[string]string{}
	for _, n := range packages {
		if dir := s.outermostKptPackage(n.entry); placeholders[dir] == "" {
			placeholders[dir] = firstPlaceholder(n.objects())
		}
	}
	for _, n := range packages {
		dir := s.outermostKptPackage(n.entry)
		switch {
		case placeholders[dir] == "":
		case s.coverage.templates[dir]:
			n.state = discarded
		default:
			s.coverage.templates[dir] = true
			s.replaceByTemplate(n, dir, placeholders[dir])
		}
	}
}

// mayBeTemplate reports whether an entry point is a package whose applier is a guess, and takes no placeholder.
func (n *node) mayBeTemplate() bool {
	e := n.entry
	if e.layers.entry != nil || e.form == looseFile || e.declares {
		return false
	}
	return (n.ByDefault || n.Published || n.followsNeighbours) && !n.Applier.Is(applier.Flux)
}

// outermostKptPackage returns the directory of the entry point itself, if it lies in none.
func (s *survey) outermostKptPackage(e *entry) string {
	outermost := e.path
	for dir := range workspace.Upward(e.path) {
		if workspace.Within(dir, e.scope.named) && s.index.File(filepath.Join(dir, known.KptfileName)) != nil {
			outermost = dir
		}
	}
	return outermost
}

// firstPlaceholder returns one that stands for a name, a namespace or a number, or "".
func firstPlaceholder(objects []*manifest.Object) string {
	for _, o := range objects {
		if !isForCluster(o) || o.Is(known.Kptfile) {
			continue
		}
		texts := []string{o.Namespace}
		// The name of a role or a binding may have capitals.
		if o.GVK.Group != known.RBACGroup {
			texts = append(texts, o.Name)
		}
		for _, node := range o.Get("spec").All() {
			if slices.Contains(filledInKeys, node.Key) {
				texts = append(texts, node.Str())
			}
		}
		if i := slices.IndexFunc(texts, manifest.HasPlaceholder); i >= 0 {
			return texts[i]
		}
	}
	return ""
}

func (s *search) replaceByTemplate(n *node, dir, placeholder string) {
	template := unbuilt(n.entry.scope.show(dir), n.Settings, &diag.Unchecked{
		Why: "it is a template, with placeholders for a script to fill in",
		Help: fmt.Sprintf("check what the script writes; if %.60q is no placeholder, set applier to have it checked",
			placeholder),
	})
	template.Choice, template.Cluster, template.Index = n.Choice, n.Cluster, n.Index
	template.Cluster.Name = template.Declaration.Name
	template.Declaration.Searched = true
	template.Declaration.File = cmp.Or(s.index.File(filepath.Join(dir, known.KptfileName)), n.entry.marker)
	for _, file := range s.index.Below(dir) {
		template.Package.Inputs = append(template.Package.Inputs, file.Absolute)
	}
	n.Sync = template
}
