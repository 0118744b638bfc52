package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/kube/release"
)

// unpackaged gives the patch to build of each release that conda-forge lacks.
var unpackaged = map[release.Minor]int{26: 15, 27: 16, 28: 0, 35: 4, 36: 3, 37: 2}

// buildServer compiles kube-apiserver into dir/bin from its Go module, in five minutes or so.
func buildServer(dir string, minor release.Minor) error {
	version := fmt.Sprintf("v%s.%d", minor, unpackaged[minor])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := writeModule(dir, version); err != nil {
		return err
	}
	flags := []byte("-ldflags=-s -w")
	// Older servers answer /version from client-go's copy.
	for _, stamped := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		flags = fmt.Appendf(flags, " -X %[1]s.gitVersion=%s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]d", stamped, version, int(minor))
	}
	_, err := run(dir, "go", "build", "-mod=mod", string(flags), "-o=bin/", "k8s.io/kubernetes/cmd/kube-apiserver")
	return err
}

// writeModule requires Kubernetes, and takes the modules of its staging directory, which its archive leaves out, as published.
func writeModule(dir, version string) error {
	path, err := run(dir, "go", "list", "-m", "-f={{.GoMod}}", "k8s.io/kubernetes@"+version)
	if err != nil {
		return err
	}
	text, err := run(dir, "go", "mod", "edit", "-json", path)
	if err != nil {
		return err
	}
	var upstream struct {
		Go      string
		Replace []struct{ Old, New struct{ Path string } }
	}
	if err := json.Unmarshal([]byte(text), &upstream); err != nil {
		return err
	}
	module := fmt.Appendf(nil, "module server\ngo %s\nrequire k8s.io/kubernetes %s\n", upstream.Go, version)
	for _, replace := range upstream.Replace {
		if strings.HasPrefix(replace.New.Path, "./staging/") {
			module = fmt.Appendf(module, "replace %[1]s => %[1]s v0%s\n", replace.Old.Path, strings.TrimPrefix(version, "v1"))
		}
	}
	return os.WriteFile(filepath.Join(dir, "go.mod"), module, 0o600)
}

// run returns what a program prints, or an error that holds its complaints.
func run(dir, program string, arguments ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command(program, arguments...)
	command.Dir, command.Stderr = dir, &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, output, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
