package argocd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// source is one source of an Application, on its way to a renderer.
type source struct {
	// sourceSpec has the options that count, and written is where the Application has them.
	sourceSpec
	written diag.Path
	app     *application
	argo    *instance
	// top and dir are empty for a chart of a registry.
	top, dir string
	// inputs are the files that override its options.
	inputs []string
}

func isRemoteChart(source sourceSpec) bool {
	isChartURL := strings.HasPrefix(source.RepoURL.Value(), "oci://") && source.Helm.Self.Node != nil
	return source.Chart.Value() != "" || isChartURL
}

func (a *application) readSources(argo *instance) {
	all := &sources{}
	for _, written := range a.sources() {
		s := &source{sourceSpec: written, written: written.Self.Path, app: a, argo: argo}
		if renderer := s.renderer(); renderer != nil {
			all.renderers = append(all.renderers, renderer)
		}
		a.sync.Inputs.Paths = append(a.sync.Inputs.Paths, s.dir)
		a.sync.Dir, all.inputs = cmp.Or(a.sync.Dir, s.dir), append(all.inputs, s.inputs...)
	}
	if a.sync.Unbuilt = len(all.renderers) == 0; !a.sync.Unbuilt {
		a.sync.Renderer, all.unchecked, a.sync.Unchecked = all, a.sync.Unchecked, nil
	}
}

// renderer returns nil for a source that gives no objects, or that has a fault or cannot be followed.
func (s *source) renderer() render.Renderer {
	if isRemoteChart(s.sourceSpec) {
		return s.chart()
	}
	if s.Dir.Value() == "" || !s.locate() || !s.override() {
		return nil
	}
	tools := []manifest.Field{s.Helm.Self, s.Kustomize.Self, s.Directory.Self}
	tools = slices.DeleteFunc(tools, func(options manifest.Field) bool { return isZero(options.Node) })
	if s.Plugin.IsSet() {
		tools = append(tools, s.Plugin)
	}
	if len(tools) > 1 {
		s.fault(tools[1], "the source has options for both "+tools[0].Key+" and "+tools[1].Key,
			"keep those of the tool that renders it")
		return nil
	}
	tool := s.detectTool()
	if len(tools) > 0 {
		tool = tools[0].Key
	}
	switch tool {
	case "plugin":
		return s.leaveUnchecked("a config management plugin makes its manifests",
			"pipe the plugin's output into knvet vet --applier argocd -")
	case "helm":
		return s.chart()
	case "kustomize":
		return s.kustomization()
	default:
		return s.directory()
	}
}

func (s *source) chart() render.Renderer {
	if version := s.Helm.Version.Value(); !slices.Contains([]string{"", "v3", "v4"}, version) {
		s.fault(s.Helm.Version, "Argo CD has no Helm of the version "+version, "delete this field")
		return nil
	}
	return s.release()
}

func (s *source) detectTool() string {
	switch {
	case kustomizer.KustomizationFile(s.argo.Files(), s.dir) != nil:
		return "kustomize"
	case helm.IsChart(s.argo.Files(), s.dir):
		return "helm"
	default:
		return "directory"
	}
}

func (s *source) locate() (found bool) {
	var notes follow.Sync
	s.top, s.dir, found = s.argo.Locate(s.app.locationOf(s.sourceSpec), &notes)
	s.app.sync.Faults = append(s.app.sync.Faults, notes.Faults...)
	s.app.sync.Unchecked = cmp.Or(s.app.sync.Unchecked, notes.Unchecked)
	if !found {
		s.dir = ""
	}
	return found
}

func (s *source) fault(at manifest.Field, message, help string) bool {
	at.Path = slices.Concat(s.written, at.Path[len(s.Self.Path):])
	return s.app.fault(InvalidApplication, at, message, help)
}

// leaveUnchecked notes why the source has no renderer.
func (s *source) leaveUnchecked(why, help string) render.Renderer {
	s.app.sync.Unchecked = cmp.Or(s.app.sync.Unchecked, &diag.Unchecked{Why: why, Help: help})
	return nil
}

// override lays the files in the source's directory over its options, as Image Updater writes them.
func (s *source) override() bool {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + filepath.Base(s.app.object.Name) + ".yaml"} {
		if !workspace.HasFile(s.argo.Files(), filepath.Join(s.dir, name)) {
			continue
		}
		file := render.FileAt(s.dir, name)
		file.Load(s.argo.Files())
		s.inputs = append(s.inputs, file.Absolute)
		patch, _, err := tree.Parse(file.Data, tree.YAML11)
		if err = cmp.Or(file.Err, err); err != nil {
			return s.fault(s.Dir, file.Path+" cannot be read: "+err.Error(), "correct that file")
		}
		before := s.Self
		content := map[string]any{
			"apiVersion": before.Owner.APIVersion, "kind": before.Owner.Kind,
			"source": mergePatch(before.Plain(), patch.Object()),
		}
		merged := manifest.Derive(before.Owner.Doc.File, content, func(path diag.Path) manifest.Site {
			within := path[min(len(path), 1):]
			if node := deepest(patch, within); node != nil {
				return manifest.Site{Doc: &manifest.Document{File: file, Line: 1, Data: file.Data}, At: node.Start}
			}
			return before.Owner.Site(slices.Concat(before.Path, within))
		})
		if merged != nil {
			s.sourceSpec = manifest.Bind[sourceSpec](merged.Root().Child("source"))
		}
	}
	return true
}

// deepest follows a path into a merge patch. It returns nil if the patch leaves that field as it is.
func deepest(patch *tree.Node, path diag.Path) *tree.Node {
	for end := len(path); end > 0; end-- {
		if node := patch.At(path[:end]); node != nil && (end == len(path) || node.Kind() == tree.List) {
			return node
		}
	}
	return nil
}

// revision stands for the commit, which is not made yet.
const revision = "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d0"

// expand replaces the variables of Argo CD's build environment. Any other is empty.
func (s *source) expand(text string) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"parameter":                         s.app.placeholder(),
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   s.app.object.Name,
			"ARGOCD_APP_NAMESPACE":              s.app.Spec.Destination.Namespace.Value(),
			"ARGOCD_APP_PROJECT_NAME":           s.app.Spec.Project,
			"ARGOCD_APP_REVISION":               revision,
			"ARGOCD_APP_REVISION_SHORT":         revision[:7],
			"ARGOCD_APP_REVISION_SHORT_8":       revision[:8],
			"ARGOCD_APP_SOURCE_REPO_URL":        s.RepoURL.Value(),
			"ARGOCD_APP_SOURCE_PATH":            s.Dir.Value(),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision.Value(),
		}[name]
	})
}

// sources renders all the sources of an Application. One that cannot be checked does not hide the others.
type sources struct {
	renderers []render.Renderer
	inputs    []string
	unchecked *diag.Unchecked
}

// Render implements render.Renderer.
func (s *sources) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	all := &render.Output{Inputs: slices.Clone(s.inputs), Unchecked: s.unchecked}
	for _, renderer := range s.renderers {
		output, err := renderer.Render(ctx, env)
		if denied, ok := errors.AsType[*render.PermissionError](err); ok && len(s.renderers) > 1 {
			output, err = &render.Output{Unchecked: denied.Unchecked()}, nil
		}
		if err != nil {
			return output, err
		}
		all.Documents, all.Inputs = append(all.Documents, output.Documents...), append(all.Inputs, output.Inputs...)
		all.Warnings, all.Chart = append(all.Warnings, output.Warnings...), cmp.Or(all.Chart, output.Chart)
		all.Failure, all.Unchecked = cmp.Or(all.Failure, output.Failure), cmp.Or(all.Unchecked, output.Unchecked)
	}
	return all, nil
}
