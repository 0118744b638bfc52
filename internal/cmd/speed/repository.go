//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

func timeRepository(root string, kubeconform []string) error {
	dirs, objects, err := overlays(root)
	if err != nil {
		return err
	}
	if len(dirs) == 0 {
		return fmt.Errorf("no kustomization under %s builds", root)
	}
	knvet := func() *exec.Cmd {
		return exec.Command(tool("knvet"), append([]string{"vet", "--applier", "server", "--output", "json"}, dirs...)...)
	}
	return compare(fmt.Sprintf("%s, %d overlays", filepath.Base(root), len(dirs)), objects, knvet, func() error {
		return parallel.Each(context.Background(), len(dirs), func(i int) error { return pipe(dirs[i], kubeconform) })
	})
}

// overlays returns the kustomizations that no other includes and that build with no program and no network.
func overlays(root string) (dirs []string, objects int, err error) {
	root = workspace.RealPath(workspace.Disk{}, root)
	excludesNothing := func(*manifest.File) bool { return false }
	index, err := scan.New(context.Background(), workspace.Disk{}, root, filepath.ToSlash, excludesNothing)
	if err != nil {
		return nil, 0, err
	}
	var kustomizations []*scan.Kustomization
	for _, file := range index.Below(root) {
		if k := index.Kustomization(filepath.Dir(file.Absolute)); k != nil && k.File == file && !file.IsHidden() {
			kustomizations = append(kustomizations, k)
		}
	}
	for _, top := range index.Tops(kustomizations) {
		dir := filepath.Dir(top.File.Absolute)
		output, err := kustomizer.Renderer{Dir: dir}.Render(context.Background(), render.Env{Files: workspace.Disk{}})
		if err == nil && len(output.Documents) > 0 {
			dirs, objects = append(dirs, dir), objects+len(output.Documents)
		}
	}
	return dirs, objects, nil
}

// pipe is one turn of the loop.
func pipe(dir string, kubeconform []string) error {
	build, check := exec.Command(tool("kustomize"), "build", "--load-restrictor=LoadRestrictionsNone", dir), exec.Command(kubeconform[0], kubeconform[1:]...)
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	build.Stdout, check.Stdin = input, output
	if err := cmp.Or(build.Start(), check.Start(), input.Close(), output.Close()); err != nil {
		return err
	}
	return cmp.Or(withFindings(check.Wait()), withFindings(build.Wait()))
}
