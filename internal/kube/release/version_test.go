package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var versionSpellings = map[string]Version{
	"1.30":                     {30, Unstated, Unstated},
	"v1.30.5":                  {30, 5, Unstated},
	"1.30.5-gke.1443001":       {30, 5, 1443001},
	"v1.33.0-gke.0+preview":    {33, 0, 0},
	"v1.29.4-eks-036c24b":      {29, 4, Unstated},
	"v1.31.2+k3s1":             {31, 2, Unstated},
	"v1.37.0-rc.1":             {37, 0, Unstated},
	"v1.28.15+rke2r1.build-12": {28, 15, Unstated},
}

func TestParseVersion(t *testing.T) {
	for text, want := range versionSpellings {
		got, err := ParseVersion(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "30", "2.0", "1.x", "1.30.", "1.30.5-gke", "1.30.5-gke.x", "1.30-gke.5", "1.30\n"} {
		_, err := ParseVersion(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseVersion(f *testing.F) {
	for text := range versionSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		version, err := ParseVersion(text)
		if err != nil {
			return
		}
		again, err := ParseVersion(version.String())
		require.NoError(t, err)
		require.Equal(t, version, again)
		if version.Check() == nil {
			require.NotEmpty(t, version.Minor.Kinds())
		}
	})
}
