package checkout

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// WithoutIgnored returns files whose listings leave out what Git ignores and does not track,
// unless keep holds for its absolute path. Such a file can still be read by its name,
// and a directory that is left out as a whole lists all that it has.
func WithoutIgnored(files workspace.FS, keep func(path string) bool) workspace.FS {
	return &withoutIgnored{FS: files, keep: keep}
}

type withoutIgnored struct {
	workspace.FS
	keep  func(path string) bool
	byDir memo.Map[string, *ignoreRules]
}

// ignoreRules are those that hold for the entries of one directory.
type ignoreRules struct {
	// dir is the directory's path from the top of its checkout, in parts.
	dir []string
	// tracked is shared by the whole checkout.
	tracked  map[string]bool
	patterns []gitignore.Pattern
	// all is set if the directory itself is ignored.
	all bool
}

// ReadDir implements workspace.FS.
func (w *withoutIgnored) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := w.FS.ReadDir(path)
	if err != nil {
		return entries, err
	}
	dir := workspace.RealPath(w.FS, path)
	rules := w.rulesOf(dir)
	if rules == nil {
		return entries, nil
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		if rules.tracks(entry.Name()) || !rules.matches(entry.Name(), entry.IsDir()) {
			return false
		}
		// A file that is not on disk comes from an earlier commit, which tracked it.
		absolute := filepath.Join(dir, entry.Name())
		_, err := disk.Lstat(absolute)
		return err == nil && !w.keep(absolute)
	}), nil
}

// rulesOf returns nil for a directory in which nothing is left out.
func (w *withoutIgnored) rulesOf(dir string) *ignoreRules {
	return w.byDir.Get(dir, func() *ignoreRules {
		rules := w.inheritedRules(dir)
		if rules != nil {
			own, _ := w.ReadFile(filepath.Join(dir, ".gitignore"))
			rules.patterns = slices.Concat(rules.patterns, parsePatterns(own, rules.dir))
		}
		return rules
	})
}

func (w *withoutIgnored) inheritedRules(dir string) *ignoreRules {
	if isTop(dir) {
		tracked, err := trackedPaths(dir)
		if err != nil {
			// A tracked file must never be left out.
			return nil
		}
		return &ignoreRules{tracked: tracked, patterns: outerPatterns(dir)}
	}
	if dir == filepath.Dir(dir) {
		return nil
	}
	parent, name := w.rulesOf(filepath.Dir(dir)), filepath.Base(dir)
	if parent == nil {
		return nil
	}
	ignored := parent.matches(name, true)
	if ignored && !parent.tracks(name) {
		return nil
	}
	return &ignoreRules{dir: parent.pathOf(name), tracked: parent.tracked, patterns: parent.patterns, all: ignored}
}

func (r *ignoreRules) pathOf(name string) []string { return append(slices.Clip(r.dir), name) }

func (r *ignoreRules) tracks(name string) bool { return r.tracked[strings.Join(r.pathOf(name), "/")] }

func (r *ignoreRules) matches(name string, isDir bool) bool {
	return r.all || gitignore.NewMatcher(r.patterns).Match(r.pathOf(name), isDir)
}

// outerPatterns returns the user's own patterns, and then those of the checkout's .git directory.
func outerPatterns(top string) []gitignore.Pattern {
	home, _ := os.UserHomeDir()
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	name := cmp.Or(
		configValue(filepath.Join(home, ".gitconfig"), "core", "excludesFile"),
		configValue(filepath.Join(configHome, "git", "config"), "core", "excludesFile"),
		filepath.Join(configHome, "git", "ignore"),
	)
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = filepath.Join(home, rest)
	}
	global, _ := disk.ReadFile(name)
	local, _ := disk.ReadFile(filepath.Join(commonDirOf(top), "info", "exclude"))
	return slices.Concat(parsePatterns(global, nil), parsePatterns(local, nil))
}

func parsePatterns(text []byte, dir []string) (patterns []gitignore.Pattern) {
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, dir))
		}
	}
	return patterns
}
