// Knvet says, offline, what Config Sync, kpt or the API server would refuse of a Kubernetes package.
package main

import (
	"os"

	"github.com/knvet/knvet/internal/cli"
	_ "github.com/knvet/knvet/internal/support/ballast"
)

func main() { os.Exit(cli.Main()) }
