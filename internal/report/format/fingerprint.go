package format

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/knvet/knvet/internal/diag"
)

// fingerprints names each finding of a report, so that a code host knows it again after lines have moved.
type fingerprints map[diag.Identity]int

// next numbers the findings that have one identity, since hosts show only one for each fingerprint.
func (seen fingerprints) next(f diag.Finding, path string) string {
	id := f.Identity(path)
	seen[id]++
	// A struct of strings always encodes.
	identity, _ := json.Marshal(id)
	digest := sha256.Sum256(identity)
	return fmt.Sprintf("%x:%d", digest[:12], seen[id])
}
