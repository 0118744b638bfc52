package discover

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// followers has one entry for each kind that declares syncs.
var followers = sync.OnceValue(func() (all []follow.Follower) {
	for _, a := range target.Appliers() {
		all = append(all, a.Followers()...)
	}
	return all
})

func followerOf(object *manifest.Object) *follow.Follower {
	all := followers()
	for i := range all {
		if object.Is(all[i].Kind) {
			return &all[i]
		}
	}
	return nil
}

// declaresSync is for an object that has a follower.
func declaresSync(object *manifest.Object) bool {
	isPatch := followerOf(object).IsPatch
	return isPatch == nil || !isPatch(object)
}

// hasHeader reports whether a text that does not parse, such as a template, has the kind at its top level.
func hasHeader(text []byte, kind schema.GroupKind) bool {
	return scan.Mentions(text, kind) && manifest.HasKind(text, kind.Kind)
}
