package flux

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/nearest"
)

// The kinds of source.
const (
	gitRepository    = "GitRepository"
	ociRepository    = "OCIRepository"
	helmRepository   = "HelmRepository"
	helmChart        = "HelmChart"
	externalArtifact = "ExternalArtifact"
)

func sourceID(from *manifest.Object, ref objectRef) known.ID {
	return reference(from, schema.GroupKind{Group: known.FluxSourceGroup, Kind: ref.Kind}, ref)
}

// inSource spells a path from the top of a source. Flux lets none lead outside.
func inSource(name string) string { return path.Join(".", path.Clean("/"+name)) }

// sourceNamed returns the path that an object names, unless its source could not be a repository.
func sourceNamed(o *manifest.Object, ref objectRef, name string, field diag.Path) []follow.Source {
	id := sourceID(o, ref)
	// A parent's patch may yet give the source.
	mayBeRepository := id.Kind == gitRepository || id.Kind == ociRepository || ref.Self.Node == nil
	if !mayBeRepository || strings.Contains(name, "${") {
		return nil
	}
	return []follow.Source{sourceAt(id, name, field)}
}

// sourceAt leaves the namespace out of the key, since a build may set it after the object was first read.
func sourceAt(id known.ID, name string, field diag.Path) follow.Source {
	return follow.Source{Key: id.Kind + " " + id.Name, Artifact: id.Kind == ociRepository, Path: inSource(name), Field: field}
}

// sourceObject is a repository or a HelmChart. The zero value is one that was not found.
type sourceObject struct {
	declaring
	spec repositorySpec
}

// sourceOf reads an object once for all the syncs that name it.
func sourceOf(ctx follow.Context, o *manifest.Object) sourceObject {
	return memo.In[*manifest.Object, sourceObject](ctx.Memo()).Get(o, func() sourceObject {
		return sourceObject{declaringOf(o), specOf[repositorySpec](o)}
	})
}

// findSource returns a source object as the cluster gets it, or else as it is written, if all of that name agree.
func findSource(ctx follow.Context, id known.ID) (sourceObject, bool) {
	if applied := ctx.Find(id); applied != nil {
		return sourceOf(ctx, applied), true
	}
	var found []sourceObject
	for _, o := range ctx.Named(id.GroupKind, id.Name) {
		if o.Namespace == id.Namespace || o.Namespace == "" || id.Namespace == "" {
			found = append(found, sourceOf(ctx, o))
		}
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(d sourceObject) bool { return d.url() != found[0].url() }) {
		return sourceObject{}, false
	}
	return found[0], true
}

// url is empty if it is unknown.
func (d sourceObject) url() string {
	if url := d.spec.URL.Node; url != nil && !manifest.HasVariable(url) && !manifest.IsCiphertext(url) {
		return url.Str()
	}
	return ""
}

// openSource returns the files of a source that has the given path. If they are
// not available, it notes that in the sync and returns nil.
func openSource(ctx follow.Context, id known.ID, name string, sync *follow.Sync) *artifact {
	sync.Inputs.Objects = append(sync.Inputs.Objects, id)
	switch id.Kind {
	case gitRepository, ociRepository:
		return openRepository(ctx, id, name, sync)
	case externalArtifact:
		return openGenerated(ctx, id, sync)
	case "":
		sync.Unchecked = &diag.Unchecked{Why: "it names no source", Help: "give it a sourceRef, with a kind and a name"}
	default:
		sync.Unchecked = &diag.Unchecked{Why: "its source is a " + id.Kind + ", which knvet does not read", Help: "check those files by themselves, with --applier flux"}
	}
	return nil
}

func openRepository(ctx follow.Context, id known.ID, name string, sync *follow.Sync) *artifact {
	object, _ := findSource(ctx, id)
	named := sourceAt(id, name, sync.Field)
	named.URL, named.Remote = object.url(), object.remote()
	named.RevisionOwner, named.RevisionField = object.Object, object.revisionPath()
	included := includedPaths(object)
	if slices.ContainsFunc(included, func(dir string) bool { return workspace.Within(named.Path, dir) }) {
		sync.Unchecked = fromOtherRepositories
		return nil
	}
	top, _, found := ctx.Locate(named, sync)
	if !found {
		if isOnOtherRevision(ctx, object, named) {
			sync.Faults, sync.Unchecked = nil, &diag.Unchecked{
				Why: "its source follows another branch or tag, and this one has nothing of its path", Help: "run knvet on a checkout of that revision, with --applier flux",
			}
		}
		return nil
	}
	_, mapped := ctx.IsHere(named.URL)
	_, pulled := remote.Top(top)
	selected := selectionOf(ctx, top, object)
	view := func(files workspace.FS) workspace.FS { return &checkout{FS: files, selection: selected} }
	return &artifact{
		view: view, files: view(ctx.Files()), top: top,
		topIsGuessed: named.Artifact && !mapped && !pulled,
		incomplete:   len(included) > 0,
		memo:         &selected.memo, failure: object.sparseFault(ctx.Files(), top),
	}
}

// sparseFault returns the failure of a GitRepository whose sparseCheckout names what the repository lacks.
func (d sourceObject) sparseFault(files workspace.FS, top string) *render.Finding {
	for i, name := range d.spec.SparseCheckout {
		_, err := files.Lstat(filepath.Join(top, inSource(name)))
		if errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, "${") {
			failure := failureAt(d.Site(atSpec.Key("sparseCheckout").Index(i)),
				"the repository has no "+name+", so Flux makes no artifact of this source", "correct or delete this entry")
			failure.Rule = follow.MissingPath
			return failure
		}
	}
	return nil
}

// isOnOtherRevision reports whether a missing path is likely to be in a branch with
// other content: the source follows no main line, and not even the start of the path is here.
func isOnOtherRevision(ctx follow.Context, repository sourceObject, named follow.Source) bool {
	top, here := ctx.IsHere(named.URL)
	ref := repository.spec.Ref
	revision := cmp.Or(ref.Commit, ref.Name, ref.Semver, ref.Tag, ref.Branch, "master")
	if !here || named.Artifact || slices.Contains([]string{"main", "master"}, path.Base(revision)) {
		return false
	}
	var names []string
	entries, _ := ctx.Files().ReadDir(top)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	start, _, _ := strings.Cut(named.Path, "/")
	_, near := nearest.To(start, names)
	return !near && !slices.Contains(names, start)
}

// includedPaths returns where a GitRepository puts the files of others.
func includedPaths(repository sourceObject) (dirs []string) {
	for _, include := range repository.spec.Include {
		dirs = append(dirs, inSource(cmp.Or(include.ToPath, include.Repository.Name)))
	}
	return dirs
}

var fromOtherRepositories = &diag.Unchecked{
	Why:  "it needs files that its GitRepository takes from other repositories",
	Help: "check those in their own repository, with --applier flux",
}
