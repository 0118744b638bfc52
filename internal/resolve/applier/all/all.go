// Package all registers every applier.
package all

import (
	// Each registers itself with package target.
	_ "github.com/knvet/knvet/internal/resolve/applier/argocd"
	_ "github.com/knvet/knvet/internal/resolve/applier/configsync"
	_ "github.com/knvet/knvet/internal/resolve/applier/flux"
	_ "github.com/knvet/knvet/internal/resolve/applier/helm"
	_ "github.com/knvet/knvet/internal/resolve/applier/kpt"
	_ "github.com/knvet/knvet/internal/resolve/applier/kubectl"
	_ "github.com/knvet/knvet/internal/resolve/applier/server"
)
