package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
)

// TooLarge is the rule that reports a release that Helm cannot store.
const TooLarge diag.RuleID = "too-large"

// maxRelease is what a Secret holds.
const maxRelease = 1 << 20

// checkSize packs the bulk of the release as Helm does: as JSON, gzipped, in base64. It
// has the top chart's files, the values and the output, less the files under crds/.
func (j *job) checkSize(documents []*manifest.Document) []render.Finding {
	if j.TemplateOnly {
		return nil
	}
	var output strings.Builder
	for _, document := range documents {
		if strings.Contains(document.File.Name, "templates/") {
			output.Write(document.Data)
		}
	}
	release := []any{merged(j.defaultLayers(&chart{files: j.chart.files}, nil)), merged(j.layers), output.String()}
	for _, name := range slices.Sorted(maps.Keys(j.chart.files)) {
		if name != valuesName && name != MetadataName {
			release = append(release, name, j.chart.files[name])
		}
	}
	text, err := json.Marshal(release)
	if err != nil || base64.StdEncoding.EncodedLen(len(text)) <= maxRelease {
		return nil
	}
	// The fastest level spares most large releases the slowest, which is Helm's.
	size := packedSize(text, gzip.BestSpeed)
	if size > maxRelease && size < 4*maxRelease {
		size = packedSize(text, gzip.BestCompression)
	}
	if size <= maxRelease {
		return nil
	}
	return []render.Finding{render.FindingAt(j.declaredSite(), diag.Finding{
		Rule:   TooLarge,
		Blocks: diag.BlocksSync,
		Message: fmt.Sprintf("Helm keeps the whole release in one Secret, where it takes about %d KiB; "+
			"the limit is %d KiB", size>>10, maxRelease>>10),
		Help: "list the files that the templates do not need in " + ignoreName + ", or split the chart",
	})}
}

func packedSize(text []byte, level int) int {
	var packed bytes.Buffer
	// The level is valid, and a buffer takes every write.
	writer, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
