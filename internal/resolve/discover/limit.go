package discover

import (
	"fmt"

	"github.com/knvet/knvet/internal/read/tree"
)

// maxSyncs is the most that one repository may declare.
const maxSyncs = 20_000

func (s *survey) checkSyncLimit(syncs int) error {
	if syncs <= maxSyncs {
		return nil
	}
	const format = "%s: the repository declares more than the limit of %d syncs"
	return tree.LimitError(fmt.Sprintf(format, s.root.show(s.root.dir), maxSyncs))
}

// countWritten counts the syncs that objects generate as they are written, until that passes the limit.
// A few lines may generate thousands, and to follow them first would take long.
func (s *survey) countWritten() (count int) {
	for _, follower := range followers() {
		for _, object := range s.index.Objects(follower.Kind) {
			if follower.Count != nil && count <= maxSyncs {
				count += follower.Count(object)
			}
		}
	}
	return count
}
