package nearest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTo(t *testing.T) {
	names := []string{"image", "imagePullPolicy", "name", "replicas", "Deployment"}
	for word, want := range map[string]string{
		"imge": "image", "IMAGE": "image", "imagePulPolicy": "imagePullPolicy", "replica": "replicas", "Deploymnet": "Deployment",
		"nmae": "name", "naem": "name", "mane": "", "port": "", "selector": "", "": "",
	} {
		got, _ := To(word, names)
		assert.Equal(t, want, got, word)
	}
}

func TestCasedLike(t *testing.T) {
	for _, written := range []string{"WigdetPool", "WidgetPoll", "WidgetPools", "WidgtPool", "WidgetPool"} {
		assert.Equal(t, "WidgetPool", CasedLike("widgetpool", written), written)
	}
}
