package format

import (
	"bufio"
	"io"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// WriteObjects writes a stream of YAML documents, each under a comment that says where it comes from and goes to.
func WriteObjects(w io.Writer, objects []diag.RenderedObject, options Options) error {
	buffered := bufio.NewWriter(w)
	for _, object := range objects {
		lines := []string{"---"}
		for _, comment := range []string{
			"cluster: " + strings.Join(object.Clusters, ", "), "sync: " + object.Sync, "source: " + object.Source,
		} {
			lines = append(lines, styled(options.Colour, blue, Sanitize("# "+comment)))
		}
		lines = append(lines, yamlLines(object.Content)...)
		// The writer keeps its first error for Flush.
		_, _ = buffered.WriteString(strings.Join(lines, "\n") + "\n")
	}
	return buffered.Flush()
}
