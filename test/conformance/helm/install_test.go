//go:build conformance

package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

const soundChart = "testdata/shop"

// mutation replaces one line of the sound chart.
type mutation struct {
	file string
	line int
	text string
}

func (m mutation) String() string { return fmt.Sprintf("%s:%d: %q", m.file, m.line, m.text) }

var pair = regexp.MustCompile(`^(\s*(?:- )?)([\w./-]+):( .*)?$`)

// mutations spoils each key and value of the chart in the ways that people do.
func mutations(t *testing.T) (all []mutation) {
	require.NoError(t, fs.WalkDir(os.DirFS(soundChart), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(soundChart, name))
		for i, line := range strings.Split(string(data), "\n") {
			match := pair.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			indent, key, value := match[1], match[2], match[3]
			texts := []string{indent + key + "x:" + value, " " + line}
			if value != "" {
				texts = append(texts, "", line+"\n"+strings.ReplaceAll(indent, "-", " ")+key+":"+value)
				for _, wrong := range []string{" Not Valid!", " 70000", " yes", " [a]", ""} {
					texts = append(texts, indent+key+":"+wrong)
				}
			}
			if strings.Contains(value, ".Values.") {
				texts = append(texts, strings.Replace(line, ".Values.", ".Values.x", 1), strings.Replace(line, "}}", "| qoute }}", 1))
			}
			for _, text := range texts {
				all = append(all, mutation{name, i + 1, text})
			}
		}
		return err
	}))
	return all
}

// sample returns the sound chart, and as many mutations as KNVET_CONFORMANCE_CHARTS says.
func sample(t *testing.T) []mutation {
	all := mutations(t)
	count, err := strconv.Atoi(cmp.Or(os.Getenv("KNVET_CONFORMANCE_CHARTS"), "40"))
	require.NoError(t, err)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return append([]mutation{{}}, all[:min(count, len(all))]...)
}

// write returns a copy of the chart with the mutation.
func (m mutation) write(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(soundChart)))
	if m.file != "" {
		data, err := os.ReadFile(filepath.Join(dir, m.file))
		require.NoError(t, err)
		lines := strings.Split(string(data), "\n")
		lines[m.line-1] = m.text
		require.NoError(t, os.WriteFile(filepath.Join(dir, m.file), []byte(strings.Join(lines, "\n")), 0o644))
	}
	return dir
}

type finding struct {
	Rule, Severity, Message, File, Blocks string
	Line                                  int
}

// noValues returns an empty values file, which makes the chart's own values the real ones.
func noValues(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "none.yaml")
	require.NoError(t, os.WriteFile(file, nil, 0o644))
	return file
}

// refusals returns the errors that knvet says would fail the install.
func refusals(t *testing.T, knvet, dir string, args ...string) []finding {
	command := exec.Command(knvet, append([]string{"vet", "--values=" + noValues(t), "--output=json", "."}, args...)...)
	command.Dir = dir
	output, err := command.Output()
	var result struct{ Findings []finding }
	require.NoError(t, json.Unmarshal(output, &result), "%v", err)
	return slices.DeleteFunc(result.Findings, func(f finding) bool { return f.Blocks == "" })
}

// TestInstallsAgree installs charts with the real helm, each in a namespace of its own.
func TestInstallsAgree(t *testing.T) {
	knvet, all := cluster.Built(t, "knvet"), sample(t)
	minor := slices.Max(cluster.Releases(t))
	server := cluster.Start(t, minor, cluster.Options{})
	var installed, refused, agreed, atLine int
	for i, m := range all {
		t.Run(fmt.Sprintf("%03d", i), func(t *testing.T) {
			dir, namespace := m.write(t), "n"+strconv.Itoa(i)
			said, err := exec.Command(cluster.Helm(t, "4"), "install", "release-name", dir,
				"--kubeconfig", server.Kubeconfig, "--namespace", namespace, "--take-ownership").CombinedOutput()
			require.True(t, i > 0 || err == nil, "the sound chart: %s", said)
			found := refusals(t, knvet, dir, "--kubernetes-version", minor.String(), "--namespace", namespace)
			if assert.Equal(t, err != nil, len(found) > 0, "%s\nhelm: %s\nknvet: %+v", m, said, found) {
				agreed++
			}
			if err == nil {
				installed++
			} else {
				refused++
			}
			if slices.ContainsFunc(found, func(f finding) bool { return f.File == m.file && f.Line == m.line }) {
				atLine++
			} else if len(found) > 0 {
				t.Logf("elsewhere: %s: %+v", m, found[0])
			}
		})
	}
	t.Logf("helm installed %d charts and refused %d; the verdicts agree on %d, and %d are reported at the mutated line", installed, refused, agreed, atLine)
}
