package discover

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

var (
	// deploymentDir is a hidden directory whose name says that it is applied.
	deploymentDir = regexp.MustCompile(`(?i)(^|/)\.(argo|flux|config-?sync|gitops)`)
	// archiveDir is one whose name says that it is not.
	archiveDir = regexp.MustCompile(`(?i)(^|/)\.(archive|attic|backup|bak|deprecated|disabled|history|old|trash|unused)`)
)

// revealDirectories has the hidden directories searched that an argument names, or that hold a sync in use.
// The others hold caches, tools' settings and archives, whose faults matter to nobody.
func (s *survey) revealDirectories(scopes []*scope) {
	for _, sc := range scopes {
		s.index.Reveal(sc.named)
	}
	for _, file := range s.index.Below(s.root.dir) {
		if !s.index.InHiddenDirectory(file) || !s.mentionsDeclaringKind(file) || archiveDir.MatchString(file.Dir()) {
			continue
		}
		objects := file.Objects(manifest.ParseOptions{})
		if deploymentDir.MatchString(file.Dir()) || slices.ContainsFunc(objects, s.namesDirHere) {
			s.index.Reveal(filepath.Dir(file.Absolute))
		}
	}
}

// namesDirHere reports whether an object declares a sync of a directory that the repository has.
func (s *survey) namesDirHere(object *manifest.Object) bool {
	follower := followerOf(object)
	return follower != nil && slices.ContainsFunc(follower.Sources(object), func(named follow.Source) bool {
		return named.Path != "" && workspace.IsDir(s.env.Files, filepath.Join(s.root.dir, named.Path))
	})
}
