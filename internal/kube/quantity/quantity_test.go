package quantity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestParse(t *testing.T) {
	for _, text := range []string{"500m", "2Gi", "1E", "1Ei", "1e1000", "-1.5E-1000"} {
		_, err := Parse(text)
		assert.NoError(t, err, text)
	}
	for _, text := range []string{"1e999999999", "+1.0E-999999999", "e1001", "1e4294967297", strings.Repeat("1", 1001) + "Gi"} {
		_, err := Parse(text)
		assert.ErrorIs(t, err, ErrTooLong, text)
	}
	_, err := Parse("2GB")
	assert.ErrorIs(t, err, resource.ErrFormatWrong)
}
