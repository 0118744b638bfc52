package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// The limits on one repository or artifact, once it is unpacked.
const (
	maxUnpackedBytes = 1 << 30
	maxEntries       = 200_000
	maxDepth         = 64
)

var errTooLargeUnpacked = fmt.Errorf("it is past the limit of %d MiB or %d files", maxUnpackedBytes>>20, maxEntries)

// unpacker writes files below one directory, and nowhere else.
type unpacker struct {
	root    *os.Root
	bytes   int64
	entries int
	dirs    map[string]bool
	// dropsDir leaves out the first directory of each name in an archive.
	dropsDir bool
}

// unpackInto has fill write the files of an empty directory. No link is left that leads out of it.
func unpackInto(dir string, fill func(*unpacker) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := fill(&unpacker{root: root, dirs: map[string]bool{".": true}}); err != nil {
		return err
	}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		if _, err := root.Stat(name); err != nil {
			return root.Remove(name)
		}
		return nil
	})
}

// count adds an entry to what has been unpacked.
func (u *unpacker) count(size int64) error {
	if u.entries >= maxEntries || size > maxUnpackedBytes-u.bytes {
		return errTooLargeUnpacked
	}
	u.entries++
	u.bytes += size
	return nil
}

// add calls create with the clean name of an entry, once its directory exists.
func (u *unpacker) add(name string, size int64, create func(name string) error) error {
	name = path.Clean(name)
	parts := strings.Split(name, "/")
	if !filepath.IsLocal(name) || len(parts) > maxDepth {
		return fmt.Errorf("it holds the path %.100q, which leads out of it or is too deep", name)
	}
	if err := u.count(size); err != nil {
		return err
	}
	// A .git would make it look like a checkout, with a configuration of its author's choice.
	if slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return nil
	}
	if err := u.makeDir(path.Dir(name)); err != nil {
		return err
	}
	return create(name)
}

func (u *unpacker) makeDir(name string) error {
	if u.dirs[name] {
		return nil
	}
	if err := errors.Join(u.makeDir(path.Dir(name)), u.count(0)); err != nil {
		return err
	}
	u.dirs[name] = true
	return u.root.MkdirAll(name, 0o700)
}

func (u *unpacker) file(name string, mode fs.FileMode, size int64, content io.Reader) error {
	return u.add(name, size, func(name string) error {
		file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600|mode&0o100)
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, content, size)
		return errors.Join(err, file.Close())
	})
}

func (u *unpacker) link(name, target string) error {
	return u.add(name, int64(len(target)), func(name string) error { return u.root.Symlink(target, name) })
}

// tarball unpacks a tar archive that is compressed with gzip.
func (u *unpacker) tarball(data []byte) error {
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("its layer is no tar.gz archive: %w", err)
	}
	// Headers that describe no entry take time to read too.
	entries := tar.NewReader(io.LimitReader(stream, 2*maxUnpackedBytes))
	for {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("its archive is damaged: %w", err)
		}
		if err := u.tarEntry(header, entries); err != nil {
			return err
		}
	}
}

func (u *unpacker) tarEntry(header *tar.Header, content io.Reader) error {
	// The names in an image start at its root.
	name := strings.TrimLeft(header.Name, "/")
	if u.dropsDir {
		_, name, _ = strings.Cut(name, "/")
	}
	switch header.Typeflag {
	case tar.TypeReg:
		return u.file(name, header.FileInfo().Mode(), header.Size, content)
	case tar.TypeDir:
		return u.add(name, 0, u.makeDir)
	case tar.TypeSymlink:
		return u.link(name, header.Linkname)
	default:
		return u.count(header.Size)
	}
}

// checkChart refuses an archive that Helm would not unpack, so that a bad download is never blamed on a release.
func checkChart(data []byte) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("what the server sent is no chart: %w", err)
	}
	if !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == "Chart.yaml" }) {
		return errors.New("what the server sent is no chart: it has no Chart.yaml")
	}
	return nil
}
