package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/support/child"
)

// template runs helm template on the chart that is staged in dir.
func (j *job) template(ctx context.Context, dir string) ([]byte, error) {
	// Values go by stdin, so that a Secret's are never stored.
	values, err := json.Marshal(merged(j.layers))
	if err != nil {
		return nil, err
	}
	run := func(more ...string) (result, error) {
		return j.run(ctx, dir, values, slices.Concat(j.flags(), more, []string{"--", j.Name, "./" + stagedName}))
	}
	first, err := run()
	if err != nil || !first.failed {
		return first.output, err
	}
	// A chart may insist on a CRD that the cluster has and the repository does not show.
	if wanted := j.probedCustomAPIs(); len(wanted) > 0 && refusal.MatchString(first.message) {
		if second, err := run(apiVersionsFlag(wanted)); err != nil || !second.failed {
			return second.output, err
		}
	}
	if invalidYAML.MatchString(first.message) {
		// Only then does helm print the text that it cannot parse.
		debug, err := run("--debug")
		if err != nil {
			return nil, err
		}
		first.output = debug.output
	}
	return nil, j.explain(first)
}

// flags keeps the repository's text inside the values of flags.
func (j *job) flags() []string {
	flags := []string{
		"template", "--values=-", "--namespace=" + j.Namespace,
		"--kube-version=" + j.kubeVersion(), apiVersionsFlag(j.apiVersions()),
	}
	if !j.WithTests {
		flags = append(flags, "--skip-tests")
	}
	if !j.SkipCRDs {
		flags = append(flags, "--include-crds")
	}
	if j.SkipHooks {
		flags = append(flags, "--no-hooks")
	}
	for _, parameter := range j.Parameters {
		flags = append(flags, parameter.flag())
	}
	return flags
}

type result struct {
	output []byte
	failed bool
	// message is helm's error, less its prefix.
	message string
}

func (j *job) run(ctx context.Context, dir string, stdin []byte, args []string) (result, error) {
	command := exec.Command("helm", args...)
	command.Dir, command.Stdin = dir, bytes.NewReader(stdin)
	stdout, stderr, err := j.env.Run(ctx, command)
	if limit, passed := errors.AsType[*child.LimitError](err); passed && args[0] == "pull" {
		return result{}, unchecked("the download of its chart "+limit.Error(), "check the network, or raise build-timeout")
	} else if passed {
		return result{}, failAt(j.declaredSite(), "the chart's render "+limit.Error(), "look for a loop or an include without end, or raise build-timeout")
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return result{}, fmt.Errorf("rendering %s: %w", j.file().Path, err)
	}
	return result{output: stdout, failed: err != nil, message: messageOf(string(stderr))}, nil
}

func messageOf(stderr string) string {
	if _, message, found := strings.Cut("\n"+stderr, "\nError: "); found {
		stderr = message
	}
	message, _, _ := strings.Cut(stderr, "\nUse --debug flag")
	return strings.TrimSpace(message)
}
