package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// version is that of the format. Users store baselines, so every version ever written must stay readable.
const version = 1

type header struct {
	Version *int `json:"knvetBaseline"`
}

// Read loads a baseline.
func Read(name string) (*Baseline, error) {
	data, err := readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; record one with --write-baseline", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, workspace.WithoutPath(err))
	}
	var head header
	if err := json.Unmarshal(data, &head); err != nil || head.Version == nil {
		return nil, fmt.Errorf("%s is not a knvet baseline, or a merge has damaged it; record one with --write-baseline", name)
	}
	if *head.Version != version {
		return nil, fmt.Errorf("%s is a baseline of version %d, and this knvet reads version %d; use a newer knvet, or record it again with --write-baseline",
			name, *head.Version, version)
	}
	var body struct{ Findings []entry }
	if err := json.Unmarshal(data, &body); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i, e := range body.Findings {
		if e.Rule == "" || e.Severity == "" || e.Count < 1 {
			return nil, fmt.Errorf("%s: entry %d needs a rule, a severity and a count above 0", name, i+1)
		}
	}
	return &Baseline{name: name, dir: realPath(filepath.Dir(name)), entries: body.Findings, paths: map[string]string{}}, nil
}

// readText returns a file in UTF-8, however an editor has saved it.
func readText(name string) ([]byte, error) {
	saved, err := workspace.Disk{}.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var file manifest.File
	file.SetData(saved)
	return file.Data, file.Err
}

// Write stores the baseline with one entry a line, which keeps diffs and merges small.
// It replaces no file but a baseline, since a typo could name a manifest.
func (b *Baseline) Write() error {
	present, err := readText(b.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", b.name, workspace.WithoutPath(err))
	}
	if len(bytes.TrimSpace(present)) > 0 && !bytes.Contains(present, []byte(`"knvetBaseline"`)) {
		return fmt.Errorf("%s is not a knvet baseline, so it is left as it is; choose another name, such as .knvet-baseline", b.name)
	}
	data := fmt.Appendf(nil, `{"knvetBaseline": %d, "findings": [`, version)
	for i, e := range b.entries {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(data, '\n'), line...)
	}
	if err := maybe.WriteFile(realPath(b.name), append(data, "\n]}\n"...), 0o666); err != nil {
		return fmt.Errorf("%s: %w", b.name, workspace.WithoutPath(err))
	}
	return nil
}
