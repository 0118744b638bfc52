package pull

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/knvet/knvet/internal/read/git"
	"github.com/knvet/knvet/internal/read/remote"
)

// Clone is a temporary Git repository that gets one commit of another.
type Clone struct {
	// WithoutFiles makes Fetch leave the content of files to Read, where the server allows that.
	WithoutFiles bool

	ref   remote.Ref
	git   git.Repository
	blobs *git.Blobs
	// refs holds the server's branches and tags, with the commit of each.
	refs map[string]string
}

// Entry is a file, link or submodule of a commit.
type Entry struct{ Mode, ID, Path string }

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// networkAddress matches a URL of a server, or the form USER@HOST:PATH.
var networkAddress = regexp.MustCompile(`^((https?|ssh|git)://[\w\[]|(\w[\w.-]*@)?\w[\w.-]+:([^:/]|/[^/]))`)

// CheckGitURL refuses an address that leads to a path on this machine, or to a program.
func CheckGitURL(address string) error {
	// The user's insteadOf may turn the start of a URL into a directory.
	if !networkAddress.MatchString(address) || strings.HasPrefix(address, "file:") || strings.Contains(address, "..") {
		return errors.New("a repository may name only a server's URL, and not a local path")
	}
	return git.CheckOperand(address)
}

// IsCommitID reports whether a text is a full SHA-1 or SHA-256.
func IsCommitID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && (len(text) == 40 || len(text) == 64)
}

// WithClone calls use with an empty clone of an address, which must have passed CheckGitURL unless the user gave it.
func (f *Fetcher) WithClone(ctx context.Context, address string, use func(context.Context, *Clone) error) error {
	dir, remove, err := f.cache.scratch()
	if err != nil {
		return err
	}
	defer remove()
	c := &Clone{
		ref: remote.Ref{Kind: remote.Git, URL: address},
		git: git.Repository{Dir: dir, Bare: true, Protocols: git.AnyProtocol, Timeout: 2 * f.options.Timeout},
	}
	c.blobs = &git.Blobs{Repository: c.git}
	defer c.blobs.Close()
	return within(ctx, f.options.Timeout, func(ctx context.Context) error {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go cancelIfTooLarge(ctx, dir, cancel)
		err := c.init(ctx)
		if err == nil {
			err = use(ctx, c)
		}
		if errors.Is(err, context.Canceled) {
			return context.Cause(ctx)
		}
		return err
	})
}

// cancelIfTooLarge watches a directory, since git has no limit of its own on what it downloads.
func cancelIfTooLarge(ctx context.Context, dir string, cancel context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		var size int64
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				size += info.Size()
			}
			return nil
		})
		if size > maxUnpackedBytes {
			cancel(errTooLargeUnpacked)
		}
	}
}

// init lists the server's refs first, since the clone must use the same hash function.
func (c *Clone) init(ctx context.Context) error {
	listing, err := retry(ctx, func() (string, error) {
		return c.git.Text(ctx, "ls-remote --heads --tags --", c.ref.URL)
	})
	if err != nil {
		return err
	}
	c.refs = map[string]string{}
	var someID string
	for line := range strings.Lines(listing) {
		// The commit of an annotated tag follows the tag itself.
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		c.refs[strings.TrimSuffix(name, "^{}")], someID = id, id
	}
	if len(someID) == 64 {
		_, err = c.git.Text(ctx, "init --quiet --bare --template= --object-format=sha256")
	} else {
		_, err = c.git.Text(ctx, "init --quiet --bare --template= --object-format=sha1")
	}
	if err == nil {
		_, err = c.git.Text(ctx, "remote add -- origin", c.ref.URL)
	}
	return err
}

func (c *Clone) tags() (tags []string) {
	for _, name := range slices.Sorted(maps.Keys(c.refs)) {
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			tags = append(tags, tag)
		}
	}
	return tags
}

// NewestRelease returns the highest tag of the form v1.2.3, or "" if there is none.
func (c *Clone) NewestRelease() string {
	return newest(slices.DeleteFunc(releases(c.tags()), func(tag string) bool { return strings.Contains(tag, "+") }), "")
}

// fullName returns the branch or tag that a revision names, in git's order, or "".
func (c *Clone) fullName(revision string) string {
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} {
		if c.refs[prefix+revision] != "" {
			return prefix + revision
		}
	}
	return ""
}

var (
	// refName leaves out all that would make a refspec or a pattern of a name.
	refName     = regexp.MustCompile(`^[^-+\s:*?^~\\\[][^\s:*?^~\\\[]*$`)
	shortCommit = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)
	// noSuchObject is how git says that the server answered, and would not send what was asked for.
	noSuchObject = regexp.MustCompile(`not our ref|unadvertised object|couldn't find remote ref`)
)

// Fetch gets the commit of a branch, a tag, a ref or a commit id. With none, it takes the default branch.
func (c *Clone) Fetch(ctx context.Context, revision string) (commit string, _ error) {
	name := cmp.Or(c.fullName(revision), revision, "HEAD")
	notFound := lacks(c.ref, "branch, tag or commit "+cmp.Or(revision, "HEAD"), releases(c.tags()))
	if !refName.MatchString(name) {
		return "", notFound
	}
	err := c.download(ctx, func() (err error) {
		if c.WithoutFiles {
			_, err = c.git.Text(ctx, "fetch --quiet --no-tags --depth=1 --filter=blob:none -- origin", name)
		} else {
			_, err = c.git.Text(ctx, "fetch --quiet --no-tags --depth=1 -- origin", name)
		}
		return err
	})
	failure, failed := errors.AsType[*git.Error](err)
	switch {
	case err == nil:
		return c.git.Text(ctx, "rev-parse --verify FETCH_HEAD^{commit}")
	case !failed || !noSuchObject.MatchString(failure.Log):
		return "", err
	case !shortCommit.MatchString(name):
		return "", notFound
	}
	// Only the whole history can tell which commit a short id means.
	if err := c.download(ctx, func() error {
		_, err := c.git.Text(ctx, "fetch --quiet --tags -- origin")
		return err
	}); err != nil {
		return "", err
	}
	if commit, err = c.git.Text(ctx, "rev-parse --verify --quiet", name+"^{commit}"); err != nil && ctx.Err() == nil {
		return "", notFound
	}
	return commit, err
}

func (c *Clone) download(ctx context.Context, command func() error) error {
	_, err := retry(ctx, func() (struct{}, error) { return struct{}{}, command() })
	return err
}

// List returns all the entries of a commit.
func (c *Clone) List(ctx context.Context, commit string) (entries []Entry, _ error) {
	listing, err := c.git.Text(ctx, "ls-tree -r -z", commit)
	for line := range strings.SplitSeq(listing, "\x00") {
		// A line is "MODE TYPE ID", a tab and the path.
		about, path, _ := strings.Cut(line, "\t")
		if words := strings.Fields(about); len(words) == 3 {
			entries = append(entries, Entry{Mode: words[0], ID: words[2], Path: path})
		}
		if len(entries) > maxEntries {
			return nil, errTooLargeUnpacked
		}
	}
	return entries, err
}

// Read visits the content of files and links, as Git stores it: no filter runs.
func (c *Clone) Read(ctx context.Context, entries []Entry, visit func(Entry, []byte) error) error {
	if c.WithoutFiles && len(entries) > 0 {
		var ids strings.Builder
		for _, entry := range entries {
			ids.WriteString(entry.ID + "\n")
		}
		// Left to itself, git would make a request for each file.
		// A server that cannot filter has sent them all, and may refuse this.
		_, _ = c.git.Run(ctx, ids.String(),
			"-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --filter=blob:none --stdin origin")
	}
	for _, entry := range entries {
		data, err := c.blobs.Read(ctx, entry.ID)
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Path, err)
		}
		if err := visit(entry, data); err != nil {
			return err
		}
	}
	return nil
}
