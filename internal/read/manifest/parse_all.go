package manifest

import (
	"context"
	"runtime"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/parallel"
)

// maxBatch is how many documents share a decoder.
const maxBatch = 16

// ParseAll parses documents in parallel. It stops early only at a limit passed
// in input that every applier would have to read.
func ParseAll(ctx context.Context, documents []*Document, options ParseOptions) ([]*Document, error) {
	parsed := make([]*Document, len(documents))
	// Few documents may be large ones, so each core gets several batches.
	size := min(1+len(documents)/(4*runtime.GOMAXPROCS(0)), maxBatch)
	return parsed, parallel.Each(ctx, (len(documents)+size-1)/size, func(batch int) error {
		start, end := batch*size, min((batch+1)*size, len(documents))
		return parseBatch(documents[start:end], parsed[start:end], options)
	})
}

func parseBatch(documents, parsed []*Document, options ParseOptions) error {
	texts := make([][]byte, len(documents))
	for i, d := range documents {
		if !d.isParsed(options) && d.Node == nil && !d.File.IsJSON() {
			texts[i] = d.Data
		}
	}
	for i, decoded := range tree.ParseTogether(texts) {
		parsed[i] = documents[i].parseFrom(decoded, options)
		if err := parsed[i].PastLimit(); err != nil && parsed[i].File.Explicit {
			return err
		}
	}
	return nil
}
