package argocd

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/workspace"
)

// listing is what lies below a directory, by slash-separated paths from the top of its source.
type listing struct{ files, dirs *pathIndex }

func newListing(from workspace.FS, top, start string) *listing {
	l := &listing{&pathIndex{}, &pathIndex{}}
	l.walk(from, top, start)
	return l
}

// walk leaves out empty directories, since Git knows none.
func (l *listing) walk(from workspace.FS, top, dir string) {
	entries, _ := from.ReadDir(filepath.Join(top, dir))
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.Name() == ".git":
		case !entry.IsDir():
			l.files.all = append(l.files.all, name)
		default:
			before := len(l.files.all)
			l.walk(from, top, name)
			if len(l.files.all) > before {
				l.dirs.all = append(l.dirs.all, name)
			}
		}
	}
}

// pathIndex finds paths by their segments. A matrix tries a pattern for each of its elements, on the same paths.
type pathIndex struct {
	all       []string
	bySegment map[string][]string
}

// candidates returns the paths that a pattern may match: those with the rarest of its segments that have no wildcard.
func (x *pathIndex) candidates(pattern string) []string {
	if x.bySegment == nil {
		x.bySegment = map[string][]string{}
		for _, name := range x.all {
			for segment := range strings.SplitSeq(name, "/") {
				x.bySegment[segment] = append(x.bySegment[segment], name)
			}
		}
	}
	fewest := x.all
	// A slash between brackets or braces, or after a backslash, does not end a segment.
	if strings.ContainsAny(pattern, `[{\`) {
		return fewest
	}
	for segment := range strings.SplitSeq(pattern, "/") {
		if !strings.ContainsAny(segment, wildcards) && len(x.bySegment[segment]) < len(fewest) {
			fewest = x.bySegment[segment]
		}
	}
	return fewest
}
