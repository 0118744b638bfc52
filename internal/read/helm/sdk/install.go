package sdk

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var atHook = diag.AtAnnotations.Key(known.HelmHook)

// collect fills the result with what the installer sends, and with what it refuses before that.
func (r *release) collect(p *run, manifests []*manifest) {
	manifests = r.withoutTwins(manifests)
	if !r.SkipCRDs {
		manifests = r.collectCRDs(p.chart, manifests)
	}
	for _, m := range manifests {
		if !r.sends(m) {
			continue
		}
		r.result.Documents = append(r.result.Documents, m.Document)
		generateName := diag.At("metadata", "generateName")
		hasBoth := m.root.At(diag.AtName).Str() != "" && m.root.At(generateName).Str() != ""
		if hasBoth && r.Installer != Template && !r.Helm3 && !m.IsHook {
			r.result.Faults = append(r.result.Faults, m.faultAt(NameAndGenerateName, generateName, ""))
		}
	}
	if r.Installer != Template {
		r.result.Size = r.size(p)
	}
}

// sends is false for a hook that is skipped. Flux's post-renderers get even those, so it drops them itself.
func (r *release) sends(m *manifest) bool {
	if !m.IsHook {
		return true
	}
	var tests, others int
	for event := range strings.SplitSeq(m.root.At(atHook).Text, ",") {
		switch event = strings.ToLower(strings.TrimSpace(event)); {
		case !slices.Contains(known.HelmEvents, event):
			r.result.Faults = append(r.result.Faults, m.faultAt(UnknownHook, atHook, event))
			return false
		case IsTest(event):
			tests++
		default:
			others++
		}
	}
	isTest := tests > 0 && (others == 0 || r.Installer == Template)
	return r.Installer == Flux || !r.SkipHooks && (r.WithTests || !isTest)
}

// IsTest reports whether only helm test runs the hooks of an event.
func IsTest(event string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(event)), "test")
}

// size packs the bulk of the release as Helm does: as JSON, gzipped, in base64. Subcharts are no part of it.
func (r *release) size(p *run) int {
	var output strings.Builder
	for _, m := range r.result.Documents {
		output.Write(m.Data)
	}
	plain := output.Len()
	for _, file := range p.chart.Raw {
		plain += base64.StdEncoding.EncodedLen(len(file.Data))
	}
	for _, layer := range r.Values {
		plain += len(layer.Text)
	}
	if plain < MaxSize/2 {
		return 0
	}
	text, err := json.Marshal([]any{p.chart, r.given.values, output.String()})
	if err != nil {
		return 0
	}
	// The fastest level spares most large releases the slowest, which is Helm's.
	size := packedSize(text, gzip.BestSpeed)
	if size > MaxSize && size < 4*MaxSize {
		size = packedSize(text, gzip.BestCompression)
	}
	return size
}

func packedSize(text []byte, level int) int {
	var packed bytes.Buffer
	// The level is valid, and a buffer takes every write.
	writer, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
