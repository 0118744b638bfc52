package validate

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/store"
)

// creation is all that the server's answers about a new object depend on.
type creation struct {
	Content  store.Digest
	Unknown  manifest.Unknown
	GVK      schema.GroupVersionKind
	Features release.Features
	Method   applier.Method
	// Definition is zero for a kind that has no CRD.
	Definition store.Digest
}

// update is the same for an object that is live.
type update struct {
	Object      creation
	Live        apiserver.Live
	LiveContent tree.Packed
}

var (
	merges             = store.NewTable[update, tree.Packed]("merge")
	createVerdicts     = store.NewTable[creation, apiserver.Verdict]("create")
	undefinedVerdicts  = store.NewTable[creation, apiserver.Verdict]("create without a definition")
	droppingVerdicts   = store.NewTable[creation, apiserver.Verdict]("create without unknown fields")
	fittedPlaceholders = store.NewTable[creation, []placeholder]("placeholders")
)

// stored returns a table's answer about an object. compute may use no more of it than a creation holds.
func stored[T any](s *Server, table store.Table[creation, T], t *target.Sync, o *target.Object, compute func() T) T {
	if s.Store == nil {
		return compute()
	}
	return table.Get(s.Store, s.creationOf(t, o), compute)
}

func (s *Server) creationOf(t *target.Sync, o *target.Object) creation {
	recipe := creation{Content: o.Digest(), Unknown: o.Unknown, GVK: o.GVK}
	recipe.Features, recipe.Method = t.Features, t.ApplyOf(o).Method
	if o.CRD != nil {
		recipe.Definition = s.definitionOf(o.CRD).digest()
	}
	return recipe
}
