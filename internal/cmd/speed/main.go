//go:build unix

// Speed times knvet beside kubeconform, for the figures in docs/performance.md.
// Given repositories, it times the loop "kustomize build | kubeconform" on their
// overlays. Given none, it times kubeconform alone on packages that it writes.
// With -cache, it times knvet's later runs on repositories beside its first.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/support/cachedir"
)

var (
	bin   = flag.String("bin", "bin", "the `directory` that holds knvet, kustomize and kubeconform")
	pairs = flag.Int("pairs", 5, "how often to run each side")
	cache = flag.Bool("cache", false, "time the cache, on repositories that each have an uncommitted change")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(repositories []string) error {
	scratch, err := os.MkdirTemp("", "knvet-speed-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := os.Setenv(cachedir.Variable, filepath.Join(scratch, "cache")); err != nil {
		return err
	}
	if *cache {
		fmt.Println("| Repository | First run | Second run | A change | A change, " +
			"with an empty cache |\n|---|---|---|---|---|")
		return each(repositories, func(repository string) error { return timeCache(scratch, repository) })
	}
	if err := writeSchemas(scratch); err != nil {
		return err
	}
	kubeconform := []string{tool("kubeconform"), "-strict", "-ignore-missing-schemas", "-schema-location", filepath.Join(scratch, "{{.ResourceKind}}.json")}
	fmt.Println("| Run | Objects | Time | Peer's time | Share | Share of CPU time | Peak memory |\n" + strings.Repeat("|---", 7) + "|")
	if len(repositories) == 0 {
		return timePackages(scratch, kubeconform)
	}
	return each(repositories, func(repository string) error { return timeRepository(repository, kubeconform) })
}

func each(repositories []string, time func(string) error) error {
	for _, repository := range repositories {
		if err := time(repository); err != nil {
			return err
		}
	}
	return nil
}

func tool(name string) string { return filepath.Join(*bin, name) }
