//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// batchSize is how many packages one command checks.
const batchSize = 500

// reported is the part of a finding that the comparison reads.
type reported struct{ Rule, Severity, Message, File, Field string }

func (r reported) String() string { return fmt.Sprintf("%s at %s: %s", r.Rule, r.Field, r.Message) }

// isInternal reports whether knvet gave up on the object, which ends the run with an error.
func (r reported) isInternal() bool { return r.Rule == "internal-fault" }

// vet returns knvet's findings for each text, checked as a package of its own.
func vet(t testing.TB, minor release.Minor, clientSide bool, texts []string) [][]reported {
	knvet, root := cluster.Built(t, "knvet"), t.TempDir()
	definitions, err := filepath.Abs(customDefinitions)
	require.NoError(t, err)
	packages := make([]string, len(texts))
	for i, text := range texts {
		packages[i] = strconv.Itoa(i)
		require.NoError(t, os.Mkdir(filepath.Join(root, packages[i]), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, packages[i], "object.yaml"), []byte(text), 0o600))
	}
	findings := make([][]reported, len(texts))
	for batch := range slices.Chunk(packages, batchSize) {
		command := exec.CommandContext(t.Context(), knvet, append([]string{
			"vet", "--output=json", "--applier=server", "--kubernetes-version=" + minor.String(), "--unknown-kinds=error",
			"--server-side=" + strconv.FormatBool(!clientSide), "--crds=" + definitions, "--fail-on=never",
		}, batch...)...)
		var complaints bytes.Buffer
		command.Dir, command.Stderr = root, &complaints
		output, err := command.Output()
		var report struct{ Findings []reported }
		require.NoError(t, json.Unmarshal(output, &report), "%v: %s", err, &complaints)
		if !slices.ContainsFunc(report.Findings, reported.isInternal) {
			require.NoError(t, err, complaints.String())
		}
		for _, finding := range report.Findings {
			i, err := strconv.Atoi(filepath.Dir(finding.File))
			require.NoError(t, err, "a finding in no package: %s", finding)
			findings[i] = append(findings[i], finding)
		}
	}
	return findings
}
