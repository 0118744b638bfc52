package discover

import (
	"bytes"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/argocd"
	"github.com/knvet/knvet/internal/resolve/configsync"
	"github.com/knvet/knvet/internal/resolve/flux"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// followers has one entry for each kind that declares syncs.
var followers = slices.Concat([]follow.Follower{
	configsync.RootSync, configsync.RepoSync,
	argocd.Applications, argocd.ApplicationSets,
}, flux.Followers)

func followerOf(object *manifest.Object) *follow.Follower {
	for i := range followers {
		if object.Is(followers[i].Kind) {
			return &followers[i]
		}
	}
	return nil
}

// MayBearOnSyncs reports whether a text may hold an object that declares a sync, or that a follower looks up, such as its source.
func MayBearOnSyncs(text []byte) bool {
	return slices.ContainsFunc(followers, func(f follow.Follower) bool {
		// Flux's groups all end in toolkit.fluxcd.io.
		labels := strings.Split(f.Kind.Group, ".")
		return bytes.Contains(text, []byte(strings.Join(labels[max(len(labels)-3, 0):], ".")+"/"))
	})
}

// declaresSync is for an object that has a follower.
func declaresSync(object *manifest.Object) bool {
	isPatch := followerOf(object).IsPatch
	return isPatch == nil || !isPatch(object)
}
