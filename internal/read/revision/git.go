package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/workspace"
)

// git runs the user's git in a checkout. Only plumbing is used, which never writes the index.
type git struct{ top string }

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Dir, command.Env = g.top, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}

// errNoAnswer is how a quiet command says that there is no such thing.
var errNoAnswer = errors.New("git has no answer")

func (g git) output(ctx context.Context, args ...string) (string, error) {
	output, err := g.command(ctx, args...).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("it needs git, which is not on PATH")
	case exited && exit.ExitCode() == 1:
		return "", errNoAnswer
	case exited:
		return "", fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

const deepen = "fetch more history: git fetch --unshallow, or fetch-depth: 0 in GitHub Actions and GIT_DEPTH: 0 in GitLab"

// mergeBase returns the commit at which HEAD left ref.
func (g git) mergeBase(ctx context.Context, ref string) (string, error) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", fmt.Errorf("%q is not the name of a branch, a tag or a commit", ref)
	}
	shallow, err := g.output(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	commit, err := g.commitOf(ctx, ref)
	if errors.Is(err, errNoAnswer) {
		return "", g.unknown(ctx, ref, shallow == "true")
	} else if err != nil {
		return "", err
	}
	switch base, err := g.output(ctx, "merge-base", commit, "HEAD"); {
	case !errors.Is(err, errNoAnswer):
		return base, err
	case shallow == "true":
		return "", fmt.Errorf("this shallow clone lacks the commit that %s and HEAD have in common; %s", ref, deepen)
	default:
		return "", fmt.Errorf("%s and HEAD have no commit in common; name the branch that this one is to be merged into", ref)
	}
}

func (g git) commitOf(ctx context.Context, ref string) (string, error) {
	commit, err := g.output(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if strings.HasPrefix(commit, "^") {
		return "", errNoAnswer
	}
	return commit, err
}

func (g git) unknown(ctx context.Context, ref string, shallow bool) error {
	if _, err := g.commitOf(ctx, "origin/"+ref); err == nil {
		return fmt.Errorf("this checkout has no %s; use --base origin/%s", ref, ref)
	}
	branch := strings.TrimPrefix(ref, "origin/")
	fetch := fmt.Sprintf("git fetch origin %s:refs/remotes/origin/%s", branch, branch)
	if shallow {
		return fmt.Errorf("this shallow clone has no %s; %s; a clone of one branch also needs %s", ref, deepen, fetch)
	}
	return fmt.Errorf("this checkout has no branch, tag or commit %s; check its spelling, or get a branch with %s", ref, fetch)
}

// blobs reads file contents through one git cat-file, which starts at the first read.
type blobs struct {
	start func() *exec.Cmd

	mutex   sync.Mutex
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  bytes.Buffer
	// err is the first failure. It is no fault of the revision's files.
	err error
}

func (b *blobs) read(id string) ([]byte, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.err != nil {
		return nil, b.err
	}
	data, err := b.ask(id)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		b.err = fmt.Errorf("git cat-file: reading %s: %w", id, err)
	}
	return data, err
}

func (b *blobs) ask(id string) (_ []byte, err error) {
	if b.process == nil {
		process := b.start()
		in, inErr := process.StdinPipe()
		out, outErr := process.StdoutPipe()
		process.Stderr = &b.stderr
		if err := errors.Join(inErr, outErr, process.Start()); err != nil {
			return nil, err
		}
		b.process, b.in, b.out = process, in, bufio.NewReader(out)
	}
	if _, err := fmt.Fprintln(b.in, id); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return nil, errors.New("the repository lacks that object")
	}
	// A line feed follows the content.
	if size > workspace.MaxBytes {
		if _, err := b.out.Discard(size + 1); err != nil {
			return nil, err
		}
		return nil, workspace.ErrTooLarge
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(b.out, data)
	return data[:size:size], err
}

func (b *blobs) close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.process != nil {
		// All that was asked for has been read, so how it ends does not matter.
		_ = b.in.Close()
		_ = b.process.Wait()
	}
	if b.err != nil && b.stderr.Len() > 0 {
		return fmt.Errorf("%w: %s", b.err, strings.Join(strings.Fields(b.stderr.String()), " "))
	}
	return b.err
}
