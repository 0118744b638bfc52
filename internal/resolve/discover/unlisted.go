package discover

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// listings says which files and directories something names.
type listings struct {
	*search
	// meant holds what is named from outside itself, if only in a comment, and the directories that lead to it.
	meant workspace.Scope
	// ofKustomize holds the kustomizations and the files that they name.
	ofKustomize workspace.Scope
	// sourcePaths are those of all syncs, also where the top of their source is not known.
	sourcePaths map[string]bool
	byDir       map[string][]follow.Unlisted
}

// noteUnlisted tells each sync what lies among the files that it builds, and that nothing lists.
func (s *search) noteUnlisted() {
	if len(s.scopes) == 0 {
		// Only a search of DIR/... accounts for every file.
		return
	}
	l := s.findListings()
	for n := range s.tree.active() {
		seen := workspace.Scope{}
		for _, input := range n.Package.Inputs {
			if dir := filepath.Dir(input); l.ofKustomize[input] && !seen[dir] {
				seen[dir] = true
				n.Declaration.Unlisted = append(n.Declaration.Unlisted, l.unlistedIn(dir, n.entry.scope)...)
			}
		}
	}
}

var (
	comment  = regexp.MustCompile(`#.*`)
	pathWord = regexp.MustCompile(`[\w./@+-]+`)
)

func (s *search) findListings() *listings {
	l := &listings{search: s, meant: workspace.Scope{}, ofKustomize: workspace.Scope{}}
	l.sourcePaths, l.byDir = map[string]bool{}, map[string][]follow.Unlisted{}
	for _, file := range s.index.Below(s.root.dir) {
		dir := filepath.Dir(file.Absolute)
		if k := s.index.Kustomization(dir); k != nil && k.File == file {
			l.addKustomization(k)
		}
		for _, object := range s.declared[file.Absolute] {
			for _, named := range s.sourcesOf(object) {
				l.sourcePaths[filepath.FromSlash(named.Path)] = true
			}
			for _, named := range s.namedDirs(s.scopes[0], object) {
				l.name(dir, named)
			}
		}
	}
	for n := range s.tree.active() {
		l.addInputs(n)
	}
	return l
}

// addInputs records what a sync reads, which includes the files that the configs of its plugins name.
func (l *listings) addInputs(n *node) {
	// What may be unlisted itself does not vouch for its own directory.
	from := l.root.dir
	switch isKnown := n.Declaration.IsKnown(); {
	case !isKnown && n.entry.form == kustomization:
		from = n.entry.path
	case !isKnown:
		return
	case n.parent != nil && !n.parent.Declaration.IsKnown() && n.entry.form == looseFile:
		from = filepath.Dir(n.entry.path)
	}
	for _, input := range n.Package.Inputs {
		l.name(from, input)
	}
}

func (l *listings) addKustomization(k *scan.Kustomization) {
	l.ofKustomize[k.File.Absolute] = !k.IsBroken
	for _, path := range k.Names {
		l.ofKustomize[path] = true
		l.name(k.Dir, path)
		// An overlay is not listed by what it builds on.
		for dir := range workspace.Upward(k.Dir) {
			if workspace.Within(path, filepath.Dir(dir)) {
				l.meant[dir] = l.meant[dir] || !workspace.Within(path, dir)
				break
			}
		}
	}
	mentions := comment.FindAll(k.File.Data, -1)
	if k.IsRefused {
		mentions = [][]byte{k.File.Data}
	}
	for _, text := range mentions {
		for _, word := range pathWord.FindAll(text, -1) {
			l.name(k.Dir, filepath.Join(k.Dir, string(word)))
		}
	}
}

// name records that something in a directory names a path.
func (l *listings) name(from, path string) {
	for above := range workspace.Upward(path) {
		if workspace.Within(from, above) {
			return
		}
		l.meant[above] = true
	}
}

func (l *listings) isMeant(path string) bool {
	for above := range workspace.Upward(filepath.Dir(filepath.Dir(path))) {
		if below, err := filepath.Rel(above, path); err == nil && l.sourcePaths[below] {
			return true
		}
	}
	return l.meant[path] || l.index.IsNamedByScript(path)
}

// keptAside matches the names that say that a file or directory is not to be applied.
var keptAside = regexp.MustCompile(`(?i)^[._]|(^|[^a-z])(examples?|samples?|templates?|tmpl|tests?|docs?|` +
	`disabled?|archived?|deprecated|unused|old|bak|orig|overlays?|components?|bootstrap|manual|src|upstream)([^a-z]|$)`)

// unlistedIn looks at the files of a directory and, if it has a kustomization, at its subdirectories.
func (l *listings) unlistedIn(dir string, sc *scope) []follow.Unlisted {
	unlisted, done := l.byDir[dir]
	if done {
		return unlisted
	}
	var beside *manifest.File
	if k := l.index.Kustomization(dir); k != nil {
		beside = k.File
	}
	for files := l.index.Below(dir); len(files) > 0; {
		name, _, isDir := strings.Cut(files[0].Absolute[len(dir)+1:], string(filepath.Separator))
		path, own := filepath.Join(dir, name), files[:1]
		if isDir {
			own = l.index.Below(path)
		}
		files = files[len(own):]
		if l.isMeant(path) || keptAside.MatchString(name) || sc.excludes(path) || isDir && beside == nil {
			continue
		}
		if doc := l.firstManifest(path, own, sc); doc != nil {
			unlisted = append(unlisted, follow.Unlisted{Name: name, Doc: doc, IsDir: isDir, Beside: beside})
		}
	}
	l.byDir[dir] = unlisted
	return unlisted
}

// firstManifest returns the kustomization of a directory, or else the first document that is an object or a patch.
func (l *listings) firstManifest(path string, files []*manifest.File, sc *scope) *manifest.Document {
	if k := l.index.Kustomization(path); k != nil {
		if k.IsComponent {
			return nil
		}
		return &manifest.Document{File: k.File}
	}
	if l.index.File(filepath.Join(path, helm.MetadataName)) != nil {
		return nil
	}
	for _, file := range files {
		isOwn := file.Absolute == path || filepath.Dir(file.Absolute) == path
		if !isOwn || file.Data == nil || known.IsKustomization(file.Name) || sc.excludes(file.Absolute) {
			continue
		}
		for _, document := range file.Documents() {
			parsed := document.Parse(manifest.ParseOptions{})
			if len(parsed.Objects) > 0 && (isForCluster(parsed.Objects[0]) || followerOf(parsed.Objects[0]) != nil) {
				return parsed
			}
		}
	}
	return nil
}
