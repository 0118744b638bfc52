package pull

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/remote"
)

const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
	// maxSubmoduleDepth ends submodules that include each other.
	maxSubmoduleDepth = 4
)

// repository fetches the files of one commit.
func (f *Fetcher) repository(ctx context.Context, ref remote.Ref) (record remote.Record, err error) {
	if err := CheckGitURL(ref.URL); err != nil {
		return record, err
	}
	err = f.WithClone(ctx, ref.URL, func(ctx context.Context, c *Clone) (err error) {
		revision := ref.Revision
		if revision == "" && ref.Version != "" {
			if revision, err = choose(ref, c.tags()); err != nil {
				return err
			}
		}
		id := func(commit string) string { return fmt.Sprint(commit, ref.Submodules) }
		// A branch that has not moved needs no download.
		listed := c.refs[c.fullName(revision)]
		record = remote.Record{Content: remote.ContentName(ref, id(listed)), Resolved: listed}
		if f.cache.Has(record) {
			return nil
		}
		commit, err := c.Fetch(ctx, revision)
		if err != nil {
			return err
		}
		record, err = f.cache.putTree(ref, id(commit), commit, func(u *unpacker) error {
			return export{fetcher: f, to: u, withSubmodules: ref.Submodules}.commit(ctx, c, commit)
		})
		return err
	})
	return record, err
}

// export writes the files of a commit.
type export struct {
	fetcher        *Fetcher
	to             *unpacker
	withSubmodules bool
	// dir is where a submodule goes, and depth how many are around it.
	dir   string
	depth int
}

func (e export) commit(ctx context.Context, c *Clone, commit string) error {
	entries, err := c.List(ctx, commit)
	if err != nil {
		return err
	}
	var urls map[string]string
	files := slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return entry.Mode == modeSubmodule })
	err = c.Read(ctx, files, func(entry Entry, data []byte) error {
		if entry.Path == checkout.ModulesName {
			urls = checkout.ParseSubmodules(data)
		}
		return e.write(entry, data)
	})
	if err != nil || !e.withSubmodules {
		return err
	}
	for _, entry := range entries {
		if entry.Mode != modeSubmodule || urls[entry.Path] == "" {
			continue
		}
		if err := e.submodule(ctx, submoduleURL(c.ref.URL, urls[entry.Path]), entry); err != nil {
			// It is not wrapped: what a submodule lacks is no fault of the line that names this repository.
			return fmt.Errorf("its submodule %s: %s", entry.Path, err.Error())
		}
	}
	return nil
}

func (e export) write(entry Entry, data []byte) error {
	name := path.Join(e.dir, entry.Path)
	var mode fs.FileMode
	switch entry.Mode {
	case modeLink:
		return e.to.link(name, string(data))
	case modeExecutable:
		mode = 0o700
	}
	return e.to.file(name, mode, int64(len(data)), bytes.NewReader(data))
}

func (e export) submodule(ctx context.Context, address string, entry Entry) error {
	if e.depth == maxSubmoduleDepth {
		return errors.New("its submodules are nested too deeply")
	}
	if err := CheckGitURL(address); err != nil {
		return err
	}
	e.dir, e.depth = path.Join(e.dir, entry.Path), e.depth+1
	return e.fetcher.WithClone(ctx, address, func(ctx context.Context, c *Clone) error {
		commit, err := c.Fetch(ctx, entry.ID)
		if err != nil {
			return err
		}
		return e.commit(ctx, c, commit)
	})
}

// submoduleURL resolves an address such as ../other.git against that of the repository around it.
func submoduleURL(around, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	scheme, rest, isURL := strings.Cut(around, "://")
	if isURL {
		host, dir, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + path.Join("/", dir, address)
	}
	host, dir, _ := strings.Cut(around, ":")
	return host + ":" + path.Join(dir, address)
}
