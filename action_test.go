package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/test/fakeserver"
	"github.com/knvet/knvet/test/gitrepo"
)

// runner runs the scripts of action.yml as GitHub would. It leaves out the steps that use the cache.
type runner struct {
	t         *testing.T
	actionDir string
	temporary string
	// context holds what an expression may name, such as inputs.paths.
	context map[string]string
	steps   []actionStep
}

type actionStep struct {
	Run string
	Env map[string]string
}

const releaseArchive = "knvet_v1.2.3_linux_amd64.tar.gz"

// newRunner publishes a release whose program marks that it ran, and then runs the knvet of this test.
func newRunner(t *testing.T, s *fakeserver.Server) *runner {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []actionStep }
	}
	data, err := os.ReadFile("action.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &action))
	r := &runner{t: t, temporary: t.TempDir(), steps: action.Runs.Steps}
	r.actionDir, err = os.Getwd()
	require.NoError(t, err)
	r.context = map[string]string{"runner.temp": r.temporary, "github.action_ref": "v1.2.3"}
	for name, input := range action.Inputs {
		r.context["inputs."+name] = input.Default
	}
	r.context["inputs.releases-url"] = s.URL + "/releases"

	program, err := exec.LookPath("knvet")
	require.NoError(t, err)
	script := fmt.Sprintf("#!/bin/sh\necho released knvet >&2\nexec '%s' \"$@\"\n", program)
	archive := fakeserver.Tarball(t, map[string]string{"knvet_v1.2.3_linux_amd64/knvet": script})
	s.AddFile("/releases/v1.2.3/"+releaseArchive, archive)
	sum := strings.TrimPrefix(fakeserver.Digest(archive), "sha256:")
	s.AddFile("/releases/v1.2.3/SHA256SUMS", []byte("00  other.tar.gz\n"+sum+"  "+releaseArchive+"\n"))
	return r
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// run returns the log and the job's summary, and the error of the step that failed.
func (r *runner) run(baseRef string, inputs map[string]string) (log, summary string, err error) {
	context := maps.Clone(r.context)
	for name, value := range inputs {
		context["inputs."+name] = value
	}
	evaluate := func(whole string) string {
		for name := range strings.SplitSeq(expression.FindStringSubmatch(whole)[1], " || ") {
			if context[name] != "" {
				return context[name]
			}
		}
		return ""
	}
	pathFile, summaryFile := filepath.Join(r.t.TempDir(), "path"), filepath.Join(r.t.TempDir(), "summary")
	for _, step := range r.steps {
		if step.Run == "" || err != nil {
			continue
		}
		require.NotContains(r.t, step.Run, "${{", "an input must not become part of a script")
		added, _ := os.ReadFile(pathFile)
		command := exec.CommandContext(r.t.Context(), "bash", "-e", "-c", step.Run)
		command.Env = append(os.Environ(), "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+r.temporary,
			"GITHUB_ACTION_PATH="+r.actionDir, "GITHUB_PATH="+pathFile, "GITHUB_STEP_SUMMARY="+summaryFile,
			"GITHUB_BASE_REF="+baseRef, "PATH="+strings.ReplaceAll(string(added), "\n", ":")+os.Getenv("PATH"))
		for name, value := range step.Env {
			command.Env = append(command.Env, name+"="+expression.ReplaceAllStringFunc(value, evaluate))
		}
		var output []byte
		output, err = command.CombinedOutput()
		log += string(output)
	}
	written, _ := os.ReadFile(summaryFile)
	return log, string(written), err
}

func TestTheActionChecksAPullRequest(t *testing.T) {
	s := startServer(t)
	r := newRunner(t, s)
	at := serveTwoVersions(t, s)
	enterFleet(t, s, at("1.0.0"))
	gitrepo.Git(t, "update-ref", "refs/remotes/origin/main", "main")
	gitrepo.Write(t, at("2.0.0"))

	log, summary, err := r.run("main", map[string]string{"pull": "false"})
	require.NoError(t, err, log)
	assert.Contains(t, summary, "has not been pulled")

	log, summary, err = r.run("main", nil)
	require.EqualError(t, err, "exit status 1", log)
	assert.Contains(t, log, "released knvet")
	assert.Regexp(t, "::error title=[^,]*,file=sync.yaml", log)
	assert.Contains(t, summary, "data.version would change")
	assert.DirExists(t, filepath.Join(r.temporary, "knvet-cache", "pulled"))

	// A push has no base, and an input is never a command.
	log, _, err = r.run("", nil)
	require.NoError(t, err, log)
	_, _, err = r.run("", map[string]string{"paths": "$(touch ran); touch ran"})
	require.EqualError(t, err, "exit status 2")
	assert.NoFileExists(t, "ran")

	// What cannot be fetched is a warning.
	gitrepo.Write(t, map[string]string{"kustomization.yaml": "resources: ['" + s.URL + "/git/private.git']"})
	log, _, err = r.run("", nil)
	require.NoError(t, err, log)
	assert.Contains(t, log, "::warning::knvet pull could not fetch everything")
}

func TestTheActionInstallsOnlyWhatHasItsChecksum(t *testing.T) {
	s := startServer(t)
	r := newRunner(t, s)
	refuses := func(inputs map[string]string, message string) {
		log, _, err := r.run("", inputs)
		require.Error(t, err)
		assert.Contains(t, log, message)
		assert.NotContains(t, log, "released knvet")
	}
	refuses(map[string]string{"sha256": strings.Repeat("0", 64)}, "does not have the expected checksum")
	refuses(map[string]string{"version": "main"}, "use the action at a release's tag")
	refuses(map[string]string{"version": "v9.9.9"}, "could not be downloaded")
	s.AddFile("/releases/v1.2.3/"+releaseArchive, fakeserver.Tarball(t, map[string]string{"other/knvet": ""}))
	refuses(nil, "does not have the expected checksum")
}
