package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
)

// inputsOf turns a command's arguments into packages: each directory is one, the
// files together are one, - is stdin, and DIR/... is each package below DIR.
// The notes tell of what a search passed over.
func inputsOf(from workspace.FS, args []string, stdin func() ([]byte, error), exclude []source.Glob) (inputs []*Input, notes []string, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	found := inputSet{from: from, seen: map[string]bool{}, stdin: stdin, exclude: exclude}
	for _, arg := range args {
		if err := found.add(arg); err != nil {
			return nil, nil, err
		}
	}
	if len(found.files) > 0 {
		slices.SortFunc(found.files, func(a, b *manifest.File) int { return strings.Compare(a.Path, b.Path) })
		found.inputs = append(found.inputs, &Input{files: found.files})
	}
	return found.inputs, found.notes, nil
}

type inputSet struct {
	from    workspace.FS
	stdin   func() ([]byte, error)
	exclude []source.Glob
	seen    map[string]bool
	inputs  []*Input
	files   []*manifest.File
	notes   []string
}

func (s *inputSet) add(arg string) error {
	name, search := strings.CutSuffix(filepath.ToSlash(arg), "/...")
	if arg == "..." {
		name, search = ".", true
	}
	if search {
		return s.search(name)
	}
	absolute, err := filepath.Abs(arg)
	if err != nil || s.seen[absolute] {
		return err
	}
	s.seen[absolute] = true
	if arg == "-" {
		input, err := FromStream(s.stdin)
		s.inputs = append(s.inputs, input)
		return err
	}
	info, err := s.from.Stat(arg)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", arg, workspace.WithoutPath(err))
	case info.IsDir():
		s.inputs = append(s.inputs, &Input{dir: filepath.Clean(arg)})
		return nil
	case known.IsKustomization(name):
		return s.add(filepath.Dir(arg))
	}
	file, err := source.NamedFile(arg, info)
	s.files = append(s.files, file)
	return err
}

func (s *inputSet) search(dir string) error {
	if _, err := s.from.ReadDir(dir); err != nil {
		return fmt.Errorf("%s: %w", dir, workspace.WithoutPath(err))
	}
	root, err := source.NewDirectory(s.from, dir, s.exclude)
	if err != nil {
		return err
	}
	packages, loose := findPackages(root)
	if len(packages) == 0 {
		return s.add(dir)
	}
	if len(loose) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("YAML files outside every package were not checked (%d, such as %s); name their directory to check them",
			len(loose), loose[0].Path))
	}
	for _, name := range packages {
		if err := s.add(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
