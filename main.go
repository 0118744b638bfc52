// Knvet says, offline, what a cluster or its applier would refuse of a repository or a package of Kubernetes manifests.
package main

import (
	"os"

	"github.com/knvet/knvet/internal/cli"
)

func main() { os.Exit(cli.Main()) }
