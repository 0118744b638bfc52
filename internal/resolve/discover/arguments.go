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

// arguments are a command's paths: each directory is a package, the files
// together are one, - is stdin, and DIR/... is a search below DIR.
type arguments struct {
	inputs   []*Input
	searched []string
	// first is the directory of the first.
	first string

	from  workspace.FS
	stdin func() ([]byte, error)
	seen  map[string]bool
	files []*manifest.File
}

func parseArguments(from workspace.FS, args []string, stdin func() ([]byte, error)) (*arguments, error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	a := &arguments{from: from, seen: map[string]bool{}, stdin: stdin}
	for _, arg := range args {
		if err := a.add(arg); err != nil {
			return nil, err
		}
	}
	if len(a.files) > 0 {
		slices.SortFunc(a.files, func(a, b *manifest.File) int { return strings.Compare(a.Path, b.Path) })
		a.inputs = append(a.inputs, &Input{files: a.files})
	}
	if a.first = strings.TrimSuffix(args[0], "..."); !workspace.IsDir(from, a.first) {
		a.first = filepath.Dir(a.first)
	}
	return a, nil
}

func (a *arguments) add(arg string) error {
	name, search := strings.CutSuffix(filepath.ToSlash(arg), "/...")
	if arg == "..." {
		name, search = ".", true
	}
	if search {
		a.searched = append(a.searched, filepath.Clean(name))
		if _, err := a.from.ReadDir(name); err != nil {
			return fmt.Errorf("%s: %w", name, workspace.WithoutPath(err))
		}
		return nil
	}
	absolute, err := filepath.Abs(arg)
	if err != nil || a.seen[absolute] {
		return err
	}
	a.seen[absolute] = true
	if arg == "-" {
		input, err := FromStream(a.stdin)
		a.inputs = append(a.inputs, input)
		return err
	}
	info, err := a.from.Stat(arg)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", arg, workspace.WithoutPath(err))
	case info.IsDir():
		a.inputs = append(a.inputs, &Input{dir: filepath.Clean(arg)})
		return nil
	case known.IsKustomization(name):
		return a.add(filepath.Dir(arg))
	}
	file, err := source.NamedFile(arg, info)
	a.files = append(a.files, file)
	return err
}
