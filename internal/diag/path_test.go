package diag

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathsAreSpeltAsInAManifest(t *testing.T) {
	assert.Equal(t, "spec.ports[0].name", At("spec", "ports").Index(0).Key("name").String())
	assert.Equal(t, "metadata.labels[app.kubernetes.io/name]", At("metadata", "labels", "app.kubernetes.io/name").String())
}

func TestPathsDoNotShareTheirSteps(t *testing.T) {
	parent := append(make(Path, 0, 8), Step{Key: "list"})
	first, second := parent.Index(0), parent.Index(1)
	assert.Equal(t, "list[0] list[1]", first.String()+" "+second.String())
}
