package store

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/knvet/knvet/internal/support/cachedir"
)

const (
	// maxDirectoryBytes is the most that all files may take. Those used longest ago are deleted first.
	maxDirectoryBytes = 512 << 20
	// minFileBytes is the least that a file counts for, which bounds their number.
	minFileBytes = 1 << 20
	// maxUnusedBytes is the most that a file keeps of entries that the run which writes it did not use.
	maxUnusedBytes = 64 << 20
	// headerBytes is the size of an entry's name and length, which precede it in a file.
	headerBytes = len(name{}) + 4
)

// file holds the entries of one build of knvet for one working directory, one after another.
// A file for each entry would take longer to write than most results take to compute.
type file struct {
	path string
	// size is that of the file as it was read.
	size int
	// isSound is set if it was read and ends with a whole entry, so that more can be appended.
	isSound bool
}

func (e *entry) size() int { return headerBytes + len(e.sealed) }

// Open returns a store that starts with what earlier runs have saved. It touches the disk only once it is used.
func Open() *Store {
	s := New()
	s.load = sync.OnceFunc(func() {
		if path, err := filePath(); err == nil {
			s.read(path)
		}
	})
	return s
}

// Preload starts to read the disk, so that the first use need not wait for all of that.
func (s *Store) Preload() { go s.load() }

func filePath() (string, error) {
	build, err := buildID()
	if err != nil {
		return "", err
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	dir, err := cachedir.Results.Make()
	id := digestOf(build, working).name()
	return filepath.Join(dir, hex.EncodeToString(id[:])), err
}

func (s *Store) read(path string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.file = &file{path: path}
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return
	}
	data, err := os.ReadFile(path)
	s.file.size = len(data)
	for len(data) >= headerBytes {
		length := int64(binary.LittleEndian.Uint32(data[len(name{}):]))
		if length == 0 || length > int64(len(data)-headerBytes) {
			break
		}
		e := &entry{sealed: data[headerBytes:][:length], saved: true}
		s.entries[name(data)] = e
		data = data[e.size():]
	}
	s.file.isSound = err == nil && len(data) == 0
}

// Save writes the new entries to disk, if the store was opened there. Call it once, at the end of a run.
// A failure is of no consequence, and is not reported.
func (s *Store) Save() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		return
	}
	newBytes := 0
	for _, e := range s.entries {
		if !e.saved {
			newBytes += e.size()
		}
	}
	size := s.file.size + newBytes
	switch {
	case newBytes == 0:
		_ = os.Chtimes(s.file.path, time.Time{}, time.Now())
		return
	case s.file.isSound && size <= min(maxBytes, s.usedBytes+maxUnusedBytes):
		_ = s.appendNew(newBytes)
	default:
		_ = s.replaceWithUsed()
	}
	trim(filepath.Dir(s.file.path))
}

func (e *entry) appendTo(data []byte, n name) []byte {
	data = append(data, n[:]...)
	data = binary.LittleEndian.AppendUint32(data, uint32(len(e.sealed)))
	return append(data, e.sealed...)
}

// appendNew makes one write, so that the entries of runs that end together do not mix.
func (s *Store) appendNew(size int) error {
	data := make([]byte, 0, size)
	for n, e := range s.entries {
		if !e.saved {
			data = e.appendTo(data, n)
		}
	}
	out, err := os.OpenFile(s.file.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return cmp.Or(err, out.Close())
}

func (s *Store) replaceWithUsed() error {
	out, err := os.CreateTemp(filepath.Dir(s.file.path), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(out.Name()) }()
	buffered := bufio.NewWriterSize(out, 256<<10)
	for n, e := range s.entries {
		if e.used {
			// Flush returns the first error.
			_, _ = buffered.Write(e.appendTo(buffered.AvailableBuffer(), n))
		}
	}
	if err := cmp.Or(buffered.Flush(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), s.file.path)
}

// trim deletes the files that were used longest ago, until the rest fit in maxDirectoryBytes.
func trim(dir string) {
	listed, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, item := range listed {
		if info, err := item.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range files {
		total += max(info.Size(), minFileBytes)
		if total > maxDirectoryBytes {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
