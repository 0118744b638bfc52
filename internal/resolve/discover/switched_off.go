package discover

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
)

// An entry point is switched off if a kustomization that is in use comments it out, or lists its like and not it.
// Nothing applies it then, nor the syncs that it declares.

// usedKustomization is one that a checked sync builds.
type usedKustomization struct {
	*scan.Kustomization
	// users are the entry points above those syncs.
	users map[*entry]bool
	// isLive is set if an object declares one of the syncs, or the fleet lists it.
	isLive bool
}

// omissions indexes what the kustomizations in use leave out.
type omissions struct {
	*survey
	used map[string]*usedKustomization
	// commented holds the kustomizations that comment out each path.
	commented map[string][]*usedKustomization
	// patterns are those of the directories that a declaration could apply, and does not.
	patterns []omittedPattern
	// listed holds the entries of the live kustomizations, by each of their peerPatterns.
	listed map[string][]listedPath
}

type omittedPattern struct {
	pattern string
	// by is the file that leaves them out.
	by string
}

type listedPath struct {
	path string
	by   *usedKustomization
}

// markSwitchedOff gives a doubt to each sync at or below an entry point that is switched off.
func (s *search) markSwitchedOff() {
	// What is switched off itself says nothing of the rest, so a second look goes without it.
	off := s.findSwitchedOff(s.findSwitchedOff(nil))
	apart := map[*cluster]*Cluster{}
	for n := range s.tree.active() {
		by := off[n.entry]
		if by == "" {
			continue
		}
		n.Declaration.SwitchedOffBy = by
		for _, pkg := range append(slices.Clip(n.OtherPackages), n.Package) {
			pkg.Doubts = pkg.Doubts.With(diag.SwitchedOff, by)
		}
		// Its objects must neither clash with those of a live sync, nor supply what that lacks.
		if apart[n.cluster] == nil {
			apart[n.cluster] = new(n.cluster.Cluster)
		}
		n.Cluster = apart[n.cluster]
	}
}

// findSwitchedOff returns the file that leaves out each such entry point.
// It does not go by the kustomizations of those in ignored, unless they list nothing.
func (s *search) findSwitchedOff(ignored map[*entry]string) map[*entry]string {
	o := s.newOmissions(ignored)
	off := map[*entry]string{}
	for n := range s.tree.active() {
		e := n.entry
		if n.parent != nil || e.layers.entry != nil || (e.form != kustomization && e.form != looseFile) {
			continue
		}
		if by := o.leavingOut(e); by != "" {
			off[e] = by
		}
	}
	return off
}

func (s *search) newOmissions(ignored map[*entry]string) *omissions {
	o := &omissions{
		survey: s.survey, used: map[string]*usedKustomization{},
		commented: map[string][]*usedKustomization{}, listed: map[string][]listedPath{},
	}
	var inOrder []*usedKustomization
	for n := range s.tree.active() {
		for _, k := range s.kustomizationsOf(n) {
			if ignored[n.entry] != "" && len(k.Names) > 0 {
				continue
			}
			if o.used[k.Dir] == nil {
				o.used[k.Dir] = &usedKustomization{Kustomization: k, users: map[*entry]bool{}}
				inOrder = append(inOrder, o.used[k.Dir])
			}
			o.used[k.Dir].users[n.entry] = true
			o.used[k.Dir].isLive = o.used[k.Dir].isLive || n.Declaration.IsKnown()
		}
	}
	for _, k := range inOrder {
		o.add(k)
	}
	for _, file := range s.fullyResolvedDeclarations(ignored) {
		o.addPatterns(file, file)
	}
	return o
}

// fullyResolvedDeclarations returns the declaring files of which each sync has a known directory.
// If such a file has a variable in its path, no cluster gives that any other value.
func (s *search) fullyResolvedDeclarations(ignored map[*entry]string) (files []*manifest.File) {
	isResolved := map[string]bool{}
	for n := range s.tree.active() {
		if n.parent != nil && ignored[n.entry] == "" {
			path := n.Declaration.Object.Doc.File.Absolute
			soFar, seen := isResolved[path]
			isResolved[path] = n.dir != "" && (soFar || !seen)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(isResolved)) {
		if file := s.index.File(path); file != nil && isResolved[path] {
			files = append(files, file)
		}
	}
	return files
}

// kustomizationsOf returns those that a sync builds, or would if it did not fail.
func (s *survey) kustomizationsOf(n *node) (found []*scan.Kustomization) {
	paths := slices.Clone(n.Package.Inputs)
	if n.dir != "" && n.isUnbuilt() {
		for _, file := range s.filesOfDir(n.dir) {
			paths = append(paths, file.Absolute)
		}
	}
	slices.Sort(paths)
	for _, path := range paths {
		if k := s.index.Kustomization(filepath.Dir(path)); k != nil && k.File.Absolute == path {
			found = append(found, k)
		}
	}
	return found
}

func (o *omissions) add(k *usedKustomization) {
	for _, path := range k.CommentedOut() {
		if workspace.Within(k.Dir, path) {
			continue
		}
		// What lies below a directory that a live sync builds is not switched off with it.
		if other := o.used[path]; other == nil || !other.isLive {
			o.commented[path] = append(o.commented[path], k)
		}
		for _, file := range o.filesReachedFrom(path) {
			if k.isLive {
				o.addPatterns(file, k.File)
			}
		}
	}
	if !k.isLive {
		return
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(k.Names))) {
		for _, pattern := range o.peerPatterns(path) {
			o.listed[pattern] = append(o.listed[pattern], listedPath{path, k})
		}
	}
}

// addPatterns adds those of the declarations in a file.
func (o *omissions) addPatterns(file, by *manifest.File) {
	for _, object := range o.declared[file.Absolute] {
		if patternOf := followerOf(object).PathPattern; patternOf != nil {
			if pattern := patternOf(object); pattern != "" {
				o.patterns = append(o.patterns, omittedPattern{pattern, by.Path})
			}
		}
	}
}

// peerPatterns returns a path once for each of its parts, with a * in place of that part.
// Two paths that share a pattern are peers, as apps/shop/base and apps/cart/base are.
func (s *survey) peerPatterns(path string) (patterns []string) {
	parts := strings.Split(s.root.relative(path), "/")
	for i := range parts {
		patterns = append(patterns, strings.Join(slices.Concat(parts[:i], []string{"*"}, parts[i+1:]), "/"))
	}
	return patterns
}

// leavingOut returns a file that switches off the entry point, or "".
func (o *omissions) leavingOut(e *entry) string {
	for _, k := range slices.Concat(o.commentingOut(e), o.around(e), o.listingPeers(e)) {
		// An entry point that leads to the kustomization is applied by hand, to start what that lists.
		if !k.users[e] || (len(k.Names) == 0 && e.form == kustomization) {
			return k.File.Path
		}
	}
	name := o.root.relative(e.path)
	for _, omitted := range o.patterns {
		if e.form == kustomization && doublestar.MatchUnvalidated(omitted.pattern, name) {
			return omitted.by
		}
	}
	return ""
}

// commentingOut returns the kustomizations that comment out the entry point.
func (o *omissions) commentingOut(e *entry) (found []*usedKustomization) {
	for path := range workspace.Upward(e.marker.Absolute) {
		for _, k := range o.commented[path] {
			// A list of what installs an applier may comment out the first sync, to have it applied afterwards.
			if k.isLive || !e.declares || slices.ContainsFunc(k.Names, o.declaresAt) {
				found = append(found, k)
			}
		}
	}
	return found
}

// around returns the live kustomizations above a package that declares no sync.
// One that does may be the entry point of another cluster.
func (o *omissions) around(e *entry) (found []*usedKustomization) {
	if e.form != kustomization || e.declares {
		return nil
	}
	for dir := range workspace.Upward(filepath.Dir(e.path)) {
		if k := o.used[dir]; k != nil && k.isLive && dir != o.root.dir {
			found = append(found, k)
		}
	}
	return found
}

// listingPeers returns the live kustomizations that list peers of the entry point: one if they
// lie above it, and otherwise two, since an overlay names a single base beside the other overlays.
func (o *omissions) listingPeers(e *entry) (found []*usedKustomization) {
	const peersFromAfar = 2
	own := workspace.Scope{}
	o.index.Reach(e.path, own)
	for _, pattern := range o.peerPatterns(e.path) {
		peers := o.listed[pattern]
		if slices.ContainsFunc(peers, func(peer listedPath) bool { return own[peer.path] }) {
			// It is an overlay of one of them.
			continue
		}
		counts := map[*usedKustomization]int{}
		for _, peer := range peers {
			if !o.isAlike(e, peer.path) {
				continue
			}
			counts[peer.by]++
			if counts[peer.by] == peersFromAfar || workspace.Within(e.path, peer.by.Dir) {
				found = append(found, peer.by)
				break
			}
		}
	}
	return found
}

// isAlike reports whether a listed path has the form of the entry point, and declares syncs if that does.
func (s *survey) isAlike(e *entry, path string) bool {
	if e.form == looseFile {
		return len(s.declared[path]) > 0
	}
	return s.index.Kustomization(path) != nil && (!e.declares || s.declaresAt(path))
}

// declaresAt reports whether a file, or the build of a directory, has an object that declares a sync.
func (s *survey) declaresAt(path string) bool {
	return s.declaringPaths.Get(path, func() bool {
		return slices.ContainsFunc(s.filesReachedFrom(path), func(f *manifest.File) bool {
			return len(s.declared[f.Absolute]) > 0
		})
	})
}
