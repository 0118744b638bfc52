package cluster

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
)

const (
	releasesVariable = "KNVET_CONFORMANCE_RELEASES"
	seedVariable     = "KNVET_CONFORMANCE_SEED"
	serversVariable  = "KNVET_CONFORMANCE_SERVERS"
)

// Releases returns the releases to test, in the order of KNVET_CONFORMANCE_RELEASES.
func Releases(t testing.TB) []release.Minor {
	t.Helper()
	var minors []release.Minor
	for text := range strings.SplitSeq(cmp.Or(os.Getenv(releasesVariable), "1.24,1.25,1.29,1.34"), ",") {
		version, err := release.ParseVersion(strings.TrimSpace(text))
		require.NoError(t, err, releasesVariable)
		require.NoError(t, version.Check(), releasesVariable)
		minors = append(minors, version.Minor)
	}
	return minors
}

// Seed returns that of the mutants, which KNVET_CONFORMANCE_SEED sets.
func Seed(t testing.TB) uint64 {
	t.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv(seedVariable), "1"), 10, 64)
	require.NoError(t, err, seedVariable)
	return seed
}

// Built returns the path of a program in the module's bin directory, such as knvet or kpt.
func Built(t testing.TB, name string) string {
	t.Helper()
	goMod, err := run("", "go", "env", "GOMOD")
	require.NoError(t, err)
	program := filepath.Join(filepath.Dir(goMod), "bin", name)
	require.FileExists(t, program, "make conformance builds it")
	return program
}

// Kubectl returns the path of a kubectl of one fixed release, which it installs on first use.
func Kubectl(t testing.TB) string {
	t.Helper()
	program, err := install("kubectl-1.34", "kubectl", fromConda("kubernetes-client=1.34"))
	require.NoError(t, err)
	return program
}

// Kyverno returns the path of Kyverno's command, which it installs on first use.
func Kyverno(t testing.TB) string {
	t.Helper()
	program, err := install("kyverno-1.17", "kyverno", fromConda("kyverno-cli=1.17"))
	require.NoError(t, err)
	return program
}

// Conda returns the directory of the programs of some conda-forge packages, which it installs on first use.
// program is one of them.
func Conda(t testing.TB, program string, packages ...string) string {
	t.Helper()
	path, err := install(strings.Join(packages, "+"), program, fromConda(packages...))
	require.NoError(t, err)
	return filepath.Dir(path)
}

// Prepare installs what Start needs, for a test that has no network by then.
func Prepare(t testing.TB, minor release.Minor) {
	t.Helper()
	_, _, err := programs(minor)
	require.NoError(t, err)
}

// Helm returns the path of a helm of one major version: the one that
// KNVET_CONFORMANCE_HELM3 or KNVET_CONFORMANCE_HELM4 names, or else one that it installs on first use.
func Helm(t testing.TB, major string) string {
	t.Helper()
	if program := os.Getenv("KNVET_CONFORMANCE_HELM" + major); program != "" {
		return program
	}
	program, err := install("helm-"+major, "helm", fromConda("kubernetes-helm="+major))
	require.NoError(t, err)
	return program
}

// programs finds etcd and a release's kube-apiserver: in the directory that the
// user names, or else in the cache, where it installs them on first use.
func programs(minor release.Minor) (etcd, apiserver string, err error) {
	if dir := os.Getenv(serversVariable); dir != "" {
		dir, err = filepath.Abs(dir)
		return filepath.Join(dir, "etcd"), filepath.Join(dir, "kube-apiserver-"+minor.String()), err
	}
	if etcd, err = install("etcd", "etcd", fromConda("etcd")); err != nil {
		return "", "", err
	}
	create := fromConda("kubernetes-server=" + minor.String())
	if _, found := unpackaged[minor]; found {
		create = func(dir string) error { return buildServer(dir, minor) }
	}
	apiserver, err = install("kubernetes-"+minor.String(), "kube-apiserver", create)
	return etcd, apiserver, err
}

func fromConda(specs ...string) func(dir string) error {
	return func(dir string) error {
		arguments := []string{
			"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge",
		}
		_, err := run("", "micromamba", append(arguments, specs...)...)
		return err
	}
}

// install returns a program that create puts in a new directory's bin. The environment appears
// by a rename, so that test processes may race and an interrupted one leaves nothing in use.
func install(environment, program string, create func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	servers := filepath.Join(cache, "knvet", "servers")
	path := filepath.Join(servers, environment, "bin", program)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	partial := filepath.Join(servers, fmt.Sprintf("%s.partial-%d", environment, os.Getpid()))
	defer func() { _ = os.RemoveAll(partial) }()
	if err := create(partial); err != nil {
		return "", fmt.Errorf("installing %s (to use your own programs, set %s): %w", environment, serversVariable, err)
	}
	renamed := os.Rename(partial, filepath.Join(servers, environment))
	if _, err := os.Stat(path); err != nil {
		return "", cmp.Or(renamed, err)
	}
	return path, nil
}
