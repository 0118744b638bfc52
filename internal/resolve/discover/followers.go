package discover

import (
	"slices"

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
