package argocd

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/tree"
)

// config is what the repository shows of one of Argo CD's own ConfigMaps.
type config struct {
	data []*tree.Node
	// passages finds a key in what may make or patch the ConfigMap, such as a chart's
	// values or a kustomization. It is nil where the ConfigMap is known as it is applied.
	passages func(word string) []scan.Passage
}

// newConfig leaves out an empty ConfigMap, which is upstream's own and filled in by other means.
func newConfig(configMaps []*manifest.Object, passages func(string) []scan.Passage) config {
	c := config{passages: passages}
	for _, object := range configMaps {
		if object == nil {
			continue
		}
		if data := object.Get("data"); len(data.Fields()) > 0 {
			c.data = append(c.data, data)
		}
	}
	return c
}

func (c config) isAtHand() bool { return len(c.data) > 0 }

// sets reports whether some setting whose key has the prefix may hold the text.
func (c config) sets(prefix, text string) bool {
	holds := func(f tree.Node) bool { return strings.HasPrefix(f.Key, prefix) && strings.Contains(f.Text, text) }
	for _, fields := range c.data {
		if slices.ContainsFunc(fields.Fields(), holds) {
			return true
		}
	}
	mentions := func(p scan.Passage) bool { return strings.Contains(p.Text, text) }
	return c.passages != nil && slices.ContainsFunc(c.passages(prefix), mentions)
}
