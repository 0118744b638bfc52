// Package git starts the user's git. No other package does, so that every call has
// checked operands, a deadline and no way to the network unless that is allowed.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/child"
)

// DefaultTimeout is how long one command may take.
const DefaultTimeout = 5 * time.Minute

const maxMemory = 2 << 30

// Repository is where commands run.
type Repository struct {
	Dir string
	// Bare is set for a repository of knvet's own, to which a Git hook's variables do not apply.
	Bare bool
	// Protocols are those that git may use, separated by colons. With none, it stays offline.
	Protocols string
	// Timeout is DefaultTimeout if it is 0.
	Timeout time.Duration
}

// The protocols that run no command. Only a URL that the user vouches for may use AnyProtocol.
const (
	NetworkProtocols = "https:http:ssh:git"
	AnyProtocol      = NetworkProtocols + ":file"
)

// words are a command and its options. The type is not exported, so other packages can pass only constants.
type words string

// Error is a command that failed.
type Error struct {
	Status int
	// Log is what it printed, in English and without logins.
	Log string
}

// Error returns git's first complaint.
func (e *Error) Error() string {
	for line := range strings.Lines(e.Log) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "warning:") && !strings.HasPrefix(line, "hint:") {
			return strings.TrimPrefix(line, "fatal: ")
		}
	}
	return fmt.Sprintf("git ended with status %d", e.Status)
}

// ErrNoGit says that git is not installed.
var ErrNoGit = errors.New("it needs git, which is not on PATH")

// CheckOperand refuses text that git could take for an option, or for several lines of input.
func CheckOperand(text string) error {
	if text == "" || text[0] == '-' || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("%q cannot be passed to git", remote.WithoutLogin(text))
	}
	return nil
}

// Text runs a command, and returns its output without the last line feed.
func (r Repository) Text(ctx context.Context, command words, operands ...string) (string, error) {
	output, err := r.Run(ctx, "", command, operands...)
	return strings.TrimSuffix(string(output), "\n"), err
}

// Run runs a command with an input, and returns its output.
func (r Repository) Run(ctx context.Context, input string, command words, operands ...string) ([]byte, error) {
	cmd, err := r.command(command, operands)
	if err != nil {
		return nil, err
	}
	var stdout cappedBuffer
	var stderr child.Log
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	process, err := start(cmd)
	if err != nil {
		return nil, err
	}
	err = r.watch(ctx, process, process.Wait)
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case stdout.full:
		return nil, workspace.ErrTooLarge
	case failed:
		return nil, &Error{Status: exit.ExitCode(), Log: remote.WithoutLogin(string(stderr.Bytes()))}
	case errors.Is(err, exec.ErrWaitDelay):
		// An SSH master or a credential cache outlived git.
		err = nil
	}
	return stdout.data.Bytes(), err
}

func start(cmd *exec.Cmd) (*child.Process, error) {
	process, err := child.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrNoGit
	}
	return process, err
}

func (r Repository) watch(ctx context.Context, process *child.Process, work func() error) error {
	err := process.Watch(ctx, child.Limits{Time: cmp.Or(r.Timeout, DefaultTimeout), Memory: maxMemory}, work)
	limit, passed := errors.AsType[*child.LimitError](err)
	switch {
	case passed && limit.Time > 0:
		return fmt.Errorf("git did not finish within %s", limit.Time)
	case passed:
		return fmt.Errorf("git %w", err)
	}
	return err
}

func (r Repository) command(command words, operands []string) (*exec.Cmd, error) {
	for _, operand := range operands {
		if err := CheckOperand(operand); err != nil {
			return nil, err
		}
	}
	options := strings.Fields("-c core.fsmonitor=false -c gc.auto=0 -c maintenance.auto=false")
	if r.Bare {
		options = append(options, "--git-dir=.", "-c", "core.hooksPath="+os.DevNull)
	}
	if r.Protocols == "" {
		// Git LFS has a client of its own.
		options = append(options, "-c", "lfs.url=file://"+os.DevNull)
	}
	cmd := exec.Command("git", slices.Concat(options, strings.Fields(string(command)), operands)...)
	cmd.Dir, cmd.Env = r.Dir, r.environment()
	return cmd, nil
}

// ofOtherRepository lists what a Git hook inherits of its own repository.
var ofOtherRepository = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
}

func (r Repository) environment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return r.Bare && slices.Contains(ofOtherRepository, name)
	})
	protocols := strings.Split(r.Protocols, ":")
	if own, isSet := os.LookupEnv("GIT_ALLOW_PROTOCOL"); isSet && r.Protocols != "" {
		// The user's own list stands.
		protocols = strings.Split(own, ":")
	}
	if r.Protocols == "" {
		environment = append(environment, "GIT_NO_LAZY_FETCH=1")
	}
	// The last of a name counts, so the user may allow a slower server.
	return slices.Concat([]string{"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60"}, environment, []string{
		"GIT_ALLOW_PROTOCOL=" + cmp.Or(strings.Join(protocols, ":"), "none"),
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C",
	})
}

// cappedBuffer holds up to workspace.MaxBytes.
type cappedBuffer struct {
	data bytes.Buffer
	full bool
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	b.full = b.data.Len()+len(data) > workspace.MaxBytes
	if b.full {
		return 0, workspace.ErrTooLarge
	}
	return b.data.Write(data)
}
