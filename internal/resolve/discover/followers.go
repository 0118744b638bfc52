package discover

import (
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/configsync"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// followers has one entry for each kind that declares syncs.
var followers = []follow.Follower{
	configsync.RootSync, configsync.RepoSync,
}

func followerOf(object *manifest.Object) *follow.Follower {
	for i := range followers {
		if object.Is(followers[i].Kind) {
			return &followers[i]
		}
	}
	return nil
}
