package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/nearest"
)

// sources says where the repositories and artifacts that syncs name lie on this machine.
type sources struct {
	files    workspace.FS
	boundary *workspace.Boundary
	root     root
	remotes  []checkout.Address
	// isRemoteNamed is set if a source has the name of one of the remotes.
	isRemoteNamed bool
	// paths holds those that the repository's syncs name in each source, by its key.
	paths map[string]workspace.Scope
	// found counts, for a source and a directory, how many of those paths exist there.
	found memo.Map[[2]string, int]
	// hasAllPackages tells, for a source, whether each of its paths is a chart or a kustomization here.
	hasAllPackages memo.Map[string, bool]
	// subdirectories holds the names in a directory, for suggestions.
	subdirectories memo.Map[string, *nearest.Index]
}

func newSources(files workspace.FS, boundary *workspace.Boundary, root root) *sources {
	s := &sources{files: files, boundary: boundary, root: root, paths: map[string]workspace.Scope{}}
	if root.inGit {
		s.remotes = checkout.Remotes(root.dir)
	}
	return s
}

func keyOf(named follow.Source) string {
	if address, isURL := checkout.ParseAddress(named.Key); isURL && named.Key == named.URL {
		return address.String()
	}
	return named.Key
}

// note records paths as evidence of which source is this repository. The top is none, since each has one.
func (s *sources) note(all []follow.Source) {
	for _, named := range all {
		if address, isURL := checkout.ParseAddress(named.URL); isURL && slices.ContainsFunc(s.remotes, address.SameName) {
			s.isRemoteNamed = true
		}
		if key, path := keyOf(named), filepath.Join("/", named.Path); len(path) > 1 && !strings.ContainsAny(path, "${*") {
			if s.paths[key] == nil {
				s.paths[key] = workspace.Scope{}
			}
			s.paths[key][path] = true
		}
	}
}

// top returns the directory that stands for a source, or why there is none.
func (s *sources) top(named follow.Source, by *manifest.Object, mapped []settings.Source) (string, *diag.Unchecked) {
	const cure = "check it out, and map its URL to that directory in the sources setting"
	address, hasURL := checkout.ParseAddress(named.URL)
	for _, entry := range mapped {
		if other, isURL := checkout.ParseAddress(entry.URL); entry.URL != named.URL && (!hasURL || !isURL || !other.Same(address)) {
			continue
		}
		return s.mappedTop(entry)
	}
	switch {
	case named.Artifact:
		for dir := range workspace.Upward(filepath.Dir(by.Doc.File.Absolute)) {
			if workspace.Within(dir, s.root.dir) && s.fits(named, dir) {
				return dir, nil
			}
		}
		return "", &diag.Unchecked{Why: "its source is an artifact that no directory here fits", Help: "map its URL to the directory that it is pushed from, in the sources setting"}
	case hasURL && len(s.remotes) > 0:
		isRemote := slices.ContainsFunc(s.remotes, address.Same)
		if !isRemote && !s.isFork(named, address) && !s.isMirror(named, address) {
			return "", &diag.Unchecked{Why: "its source is another repository", Help: cure}
		}
	case !s.fits(named, s.root.dir):
		return "", &diag.Unchecked{Why: "its paths do not show that its source is this repository", Help: "map the source's URL to a directory in the sources setting"}
	}
	return s.root.dir, nil
}

// mappedTop returns the directory of an entry of the sources setting. A repository
// may map a URL to a path outside itself only if that is a checkout of the URL.
func (s *sources) mappedTop(entry settings.Source) (string, *diag.Unchecked) {
	dir := workspace.RealPath(s.files, entry.Path)
	if workspace.IsOutside(s.files, dir) && checkout.IsOf(dir, entry.URL) {
		s.boundary.AddRepository(dir)
	}
	why := "the sources setting maps its source to " + filepath.ToSlash(entry.Path)
	switch {
	case workspace.IsOutside(s.files, dir):
		return "", &diag.Unchecked{
			Why:  why + ", which is outside the repository and no Git checkout of that URL",
			Help: "clone the source there, or give the setting with --config",
		}
	case !workspace.IsDir(s.files, dir):
		return "", &diag.Unchecked{Why: why + ", which is no directory", Help: "check the source out there"}
	}
	return dir, nil
}

// fits reports whether at least half of the paths that are named in a source exist below a directory.
// One path that happens to exist would make errors of all the others.
func (s *sources) fits(named follow.Source, dir string) bool {
	exists := func(path string) int {
		if _, err := s.files.Stat(filepath.Join(dir, path)); err != nil {
			return 0
		}
		return 1
	}
	paths := s.paths[keyOf(named)]
	found, all := s.found.Get([2]string{keyOf(named), dir}, func() (count int) {
		for path := range paths {
			count += exists(path)
		}
		return count
	}), len(paths)
	if own := filepath.Join("/", named.Path); len(own) > 1 && !paths[own] {
		found, all = found+exists(own), all+1
	}
	return found > 0 && 2*found >= all
}

// pathFault returns why a source has no directory at a path, or nil.
func (s *sources) pathFault(top, path string) *diag.Finding {
	switch dir := filepath.Join(top, path); {
	case !workspace.Within(workspace.RealPath(s.files, dir), top):
		return &diag.Finding{
			Rule:    follow.MissingPath,
			Message: fmt.Sprintf("the path %s leads out of the repository", path),
			Help:    "name a directory inside it",
		}
	case workspace.IsDir(s.files, dir):
		return nil
	case workspace.HasFile(s.files, dir):
		return &diag.Finding{
			Rule:    follow.MissingPath,
			Message: fmt.Sprintf("the path %s is a file, not a directory", path),
			Help:    "name the directory that holds it",
		}
	default:
		return s.missingPath(top, path)
	}
}

// missingPath looks for a typo in the first part of the path that is not there.
func (s *sources) missingPath(top, path string) *diag.Finding {
	fault := &diag.Finding{
		Rule:    follow.MissingPath,
		Message: "the repository has no directory " + path,
		Help:    "correct the path, or commit the directory",
	}
	missing := filepath.Join(top, path)
	if workspace.IsOutside(s.files, missing) {
		fault.Message, fault.Help = "the path "+path+" leads out of the repository", settings.OutsideHelp
		return fault
	}
	for missing != filepath.Dir(missing) && !workspace.IsDir(s.files, filepath.Dir(missing)) {
		missing = filepath.Dir(missing)
	}
	if meant, near := s.subdirectoriesOf(filepath.Dir(missing)).To(filepath.Base(missing)); near {
		fault.Help = fmt.Sprintf("did you mean %s in place of %s?", meant, filepath.Base(missing))
	}
	return fault
}

func (s *sources) subdirectoriesOf(dir string) *nearest.Index {
	return s.subdirectories.Get(dir, func() *nearest.Index {
		var names []string
		entries, _ := s.files.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() {
				names = append(names, entry.Name())
			}
		}
		return nearest.NewIndex(names)
	})
}
