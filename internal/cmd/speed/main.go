//go:build unix

// Speed times knvet beside kubeconform, for the figures in docs/performance.md.
// Given repositories, it times the loop "kustomize build | kubeconform" on their
// overlays. Given none, it times kubeconform alone on packages that it writes.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var (
	bin   = flag.String("bin", "bin", "the `directory` that holds knvet, kustomize and kubeconform")
	pairs = flag.Int("pairs", 5, "how often to run each side")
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
	if err := writeSchemas(scratch); err != nil {
		return err
	}
	kubeconform := []string{tool("kubeconform"), "-strict", "-ignore-missing-schemas", "-schema-location", filepath.Join(scratch, "{{.ResourceKind}}.json")}
	fmt.Println("| Run | Objects | Time | Peer's time | Share | Share of CPU time | Peak memory |\n" + strings.Repeat("|---", 7) + "|")
	if len(repositories) == 0 {
		return timePackages(scratch, kubeconform)
	}
	for _, repository := range repositories {
		if err := timeRepository(repository, kubeconform); err != nil {
			return err
		}
	}
	return nil
}

func tool(name string) string { return filepath.Join(*bin, name) }
