package flux

import (
	"strings"
	"testing"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/stretchr/testify/assert"
)

func TestTheDefaultPatternsHoldAtAnyDepth(t *testing.T) {
	patterns := strings.Join([]string{sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra}, ",")
	for pattern := range strings.SplitSeq(patterns+",kept.yaml", ",") {
		name := strings.Trim(strings.NewReplacer("**/", "", "*", "a").Replace(pattern), "/")
		for _, path := range []string{name, "apps/" + name, "apps/" + name + "/web.yaml", "apps/" + name + "x"} {
			parts := strings.Split(path, "/")
			for _, isDir := range []bool{false, true} {
				assert.Equal(t, ignoredByDefault.Match(parts, isDir), isIgnoredByDefault(parts, isDir), path)
			}
		}
	}
}
