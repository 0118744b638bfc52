package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Inputs turns a command's arguments into packages: each directory is one, the
// files together are one, - is stdin, and DIR/... is each package below DIR.
// The notes tell of what a search passed over.
func Inputs(args []string, stdin io.Reader, exclude []settings.Glob) (inputs []*Input, notes []string, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	found := inputSet{seen: map[string]bool{}, stdin: stdin, exclude: exclude}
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
	stdin   io.Reader
	exclude []settings.Glob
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
	info, err := os.Stat(arg)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", arg, manifest.WithoutPath(err))
	case info.IsDir():
		s.inputs = append(s.inputs, &Input{dir: filepath.Clean(arg)})
		return nil
	case known.IsKustomization(name):
		return s.add(filepath.Dir(arg))
	}
	file, err := namedFile(arg, info)
	s.files = append(s.files, file)
	return err
}

func (s *inputSet) search(dir string) error {
	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("%s: %w", dir, manifest.WithoutPath(err))
	}
	root, err := newDirectory(dir, s.exclude)
	if err != nil {
		return err
	}
	packages, loose := discover(root)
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

func namedFile(name string, info fs.FileInfo) (*manifest.File, error) {
	absolute, err := filepath.Abs(name)
	shown := filepath.ToSlash(filepath.Clean(name))
	file := &manifest.File{Name: shown, Path: shown, Absolute: absolute, Handed: true}
	if err != nil || info.Mode().IsRegular() || isManifestName(shown) {
		return file, err
	}
	// A shell's <(command), or /dev/stdin.
	pipe, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pipe.Close() }()
	data, err := manifest.ReadStream(pipe)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	file.SetData(data)
	return file, nil
}
