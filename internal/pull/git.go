package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/knvet/knvet/internal/read/workspace"
)

// clone is a temporary Git repository that gets one commit, and of its files only those that are read.
type clone struct{ dir string }

// file is an entry of a commit.
type file struct{ path, blob string }

// newClone starts an empty clone of the address. The caller removes its directory.
func newClone(ctx context.Context, address string) (*clone, error) {
	dir, err := os.MkdirTemp("", "knvet-pull-")
	if err != nil {
		return nil, err
	}
	c := &clone{dir: dir}
	if _, err = c.git(ctx, "", "init", "--quiet", "--bare", "--template="); err == nil {
		_, err = c.git(ctx, "", "remote", "add", "--", "origin", address)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return c, nil
}

// newestRelease returns the highest tag of the form v1.2.3, or "" if there is none.
func (c *clone) newestRelease(ctx context.Context) (tag string, err error) {
	listing, err := c.git(ctx, "", "ls-remote", "--refs", "--tags", "origin")
	var newest *version.Version
	for line := range strings.Lines(string(listing)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
		if v, err := version.ParseSemantic(name); err == nil && v.PreRelease() == "" && v.BuildMetadata() == "" && (newest == nil || v.GreaterThan(newest)) {
			tag, newest = name, v
		}
	}
	return tag, err
}

// fetch gets the commit that a ref leads to, and lists its regular files.
func (c *clone) fetch(ctx context.Context, ref string) (commit string, files []file, err error) {
	if _, err := c.git(ctx, "", "fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:none", "--", "origin", ref); err != nil {
		return "", nil, err
	}
	id, err := c.git(ctx, "", "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return "", nil, err
	}
	commit = strings.TrimSpace(string(id))
	listing, err := c.git(ctx, "", "ls-tree", "-r", "-z", commit)
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		// An entry is "MODE TYPE ID", a tab and the path.
		about, path, _ := strings.Cut(entry, "\t")
		if words := strings.Fields(about); len(words) == 3 && strings.HasPrefix(words[0], "100") {
			files = append(files, file{path: path, blob: words[2]})
		}
	}
	return commit, files, err
}

// read fetches the files in one request, and visits each.
func (c *clone) read(ctx context.Context, files []file, visit func(file, []byte)) error {
	if len(files) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, f := range files {
		ids.WriteString(f.blob + "\n")
	}
	// Left to itself, git would make a request for each file. A server that cannot filter has sent them all, and may refuse this.
	_, _ = c.git(ctx, ids.String(), "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--filter=blob:none", "--stdin", "origin")
	contents, err := c.git(ctx, ids.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	for _, f := range files {
		head, rest, _ := bytes.Cut(contents, []byte("\n"))
		size, err := strconv.Atoi(string(head))
		if err != nil || size >= len(rest) {
			return fmt.Errorf("the server did not send %s", f.path)
		}
		visit(f, rest[:size])
		contents = rest[size+1:]
	}
	return nil
}

// git runs the user's git, with the user's configuration and credentials, in the clone.
func (c *clone) git(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir=" + c.dir, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.dir, gitEnvironment(), time.Second
	stdout, stderr := limitedBuffer{}, bytes.Buffer{}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	switch err := cmd.Run(); {
	case stdout.full:
		return nil, fmt.Errorf("%w; narrow the source with paths", workspace.ErrTooLarge)
	case err != nil:
		return nil, cmp.Or(causeIn(stderr.String()), err)
	}
	return stdout.data, nil
}

// gitEnvironment drops what a Git hook inherits of its own repository, and allows no transport that runs a command.
func gitEnvironment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE",
		}, name)
	})
	// The last of a name counts, so the user's own list of protocols stands.
	return slices.Concat([]string{"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file"}, environment, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"})
}

// causeIn returns git's first complaint, or nil.
func causeIn(stderr string) error {
	for line := range strings.Lines(stderr) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "warning:") && !strings.HasPrefix(line, "hint:") {
			return errors.New(withoutCredentials(strings.TrimPrefix(line, "fatal: ")))
		}
	}
	return nil
}

// withoutCredentials drops the user and password from each web address in a text.
func withoutCredentials(text string) string {
	return regexp.MustCompile(`(?i)(https?://)[^/\s]*@`).ReplaceAllString(text, "$1")
}

// limitedBuffer holds up to workspace.MaxBytes.
type limitedBuffer struct {
	data []byte
	full bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.full = len(b.data)+len(p) > workspace.MaxBytes; b.full {
		return 0, workspace.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
