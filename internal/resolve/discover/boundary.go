package discover

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// newBoundary shows the repositories that the arguments lead into, and what flags, the environment and --config name.
func (p Paths) newBoundary(ctx context.Context) (*workspace.Boundary, error) {
	b := workspace.NewBoundary(p.Env.Files)
	args := p.Args
	if len(args) == 0 {
		args = []string{"."}
	}
	for _, arg := range args {
		addArgument(b, p.Env.Files, arg)
	}
	named := settings.Default()
	addNamed(b, named)
	if p.Config != "" {
		b.AddNamed(p.Config)
		config, err := settings.ReadConfig(ctx, b, p.Config)
		if err != nil {
			return nil, err
		}
		if err := named.Load(*config); err != nil {
			return nil, err
		}
		for _, dir := range named.Repositories() {
			addArgument(b, p.Env.Files, dir)
		}
		addNamed(b, named)
	}
	if p.Flags != nil {
		if err := p.Flags(&named); err != nil {
			return nil, err
		}
		addNamed(b, named)
	}
	return b, nil
}

func addNamed(b *workspace.Boundary, s settings.Settings) {
	for _, path := range s.Paths() {
		b.AddNamed(path)
	}
}

// addArgument shows the checkout that holds a path. Outside Git, it shows the directory that the path stands for.
func addArgument(b *workspace.Boundary, files workspace.FS, arg string) {
	path, searched := strings.CutSuffix(filepath.ToSlash(arg), "...")
	if path = cmp.Or(path, "."); arg == "-" {
		path = "."
	}
	if top, inGit := checkoutOf(files, b.Absolute(path)); inGit {
		b.AddRepository(top)
		return
	}
	info, err := files.Stat(path)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		b.AddNamed(path)
	case info.IsDir():
		b.AddRepository(path)
	default:
		b.AddRepository(filepath.Dir(workspace.RealPath(files, path)))
		b.AddRepository(filepath.Dir(path))
	}
	if !searched && filepath.IsLocal(path) {
		b.AddRepository(".")
	}
}

// checkoutOf returns the checkout that holds an absolute path. If the way
// there leaves a checkout by one of its links, it returns that checkout.
func checkoutOf(files workspace.FS, path string) (top string, inGit bool) {
	resolved := workspace.RealPath(files, path)
	top, inGit = checkout.Top(resolved)
	for dir := range workspace.Upward(path) {
		if passed, found := checkout.Top(workspace.RealPath(files, dir)); found && !workspace.Within(resolved, passed) {
			top, inGit = passed, true
		}
	}
	return top, inGit
}

// checkPaths refuses the settings that a repository's own config has pointed outside.
func checkPaths(files workspace.FS, s settings.Settings) error {
	// An entry of the fleet counts once it is laid over the rest.
	s.Fleet = nil
	for _, path := range s.Paths() {
		if workspace.IsOutside(files, path) {
			return fmt.Errorf("%s: %w; %s", filepath.ToSlash(path), workspace.ErrOutside, settings.OutsideHelp)
		}
	}
	return nil
}
