package format

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/parallel"
)

// WriteObjects writes a stream of YAML documents, each under a comment that says where it comes from and goes to.
func WriteObjects(w io.Writer, objects []diag.RenderedObject, options Options) error {
	buffered := bufio.NewWriter(w)
	for batch := range slices.Chunk(objects, objectsAtOnce) {
		for _, text := range parallel.Map(batch, options.documentOf) {
			// The writer keeps its first error for Flush.
			_, _ = buffered.WriteString(text)
		}
	}
	return buffered.Flush()
}

// objectsAtOnce bounds the text that waits to be written.
const objectsAtOnce = 256

func (o Options) documentOf(object diag.RenderedObject) string {
	lines := []string{"---"}
	for _, comment := range []string{
		"cluster: " + strings.Join(object.Clusters, ", "), "sync: " + object.Sync, "source: " + object.Source,
	} {
		lines = append(lines, styled(o.Colour, blue, Sanitize("# "+comment)))
	}
	return strings.Join(append(lines, yamlLines(object.Content)...), "\n") + "\n"
}
