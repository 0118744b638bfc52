package store

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"io"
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
	// opened is the file as it was found, even if another run has since replaced it. It may be nil.
	opened *os.File
	// size is that of the file as it was read.
	size int
	// isSound is set if it was read and ends with a whole entry, so that more can be appended.
	isSound bool
}

func (f *file) close() { _ = f.opened.Close() }

func (e *entry) size() int { return headerBytes + e.length }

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
	if s.file.opened, err = os.Open(path); err == nil {
		s.file.size = int(info.Size())
		s.file.isSound = s.readHeaders()
	}
}

// readHeaders notes where each entry lies, since a run may need few of them. It reports whether all are whole.
func (s *Store) readHeaders() bool {
	size := int64(s.file.size)
	buffered := bufio.NewReaderSize(io.NewSectionReader(s.file.opened, 0, size), 64<<10)
	var header [headerBytes]byte
	for offset := int64(0); offset < size; {
		_, err := io.ReadFull(buffered, header[:])
		offset += int64(headerBytes)
		length := int64(binary.LittleEndian.Uint32(header[len(name{}):]))
		if err != nil || length == 0 || length > size-offset {
			return false
		}
		s.entries[name(header[:])] = &entry{offset: offset, length: int(length)}
		offset += length
		if skipped, _ := buffered.Discard(min(int(length), buffered.Buffered())); skipped < int(length) {
			buffered.Reset(io.NewSectionReader(s.file.opened, offset, size-offset))
		}
	}
	return true
}

// appendSealed appends the encrypted content of an entry.
func (s *Store) appendSealed(data []byte, e *entry) []byte {
	if !e.isSaved() {
		return append(data, e.sealed...)
	}
	start := len(data)
	data = slices.Grow(data, e.length)[:start+e.length]
	if _, err := s.file.opened.ReadAt(data[start:], e.offset); err != nil {
		// That does not decrypt, and so the result is computed again.
		clear(data[start:])
	}
	return data
}

// Save writes the new entries to disk, if the store was opened there. Call it once, at the end of a run.
// A failure is of no consequence, and is not reported.
func (s *Store) Save() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		return
	}
	defer s.file.close()
	newBytes := 0
	for _, e := range s.entries {
		if !e.isSaved() {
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

func (s *Store) appendEntry(data []byte, n name, e *entry) []byte {
	data = append(data, n[:]...)
	data = binary.LittleEndian.AppendUint32(data, uint32(e.length))
	return s.appendSealed(data, e)
}

// appendNew makes one write, so that the entries of runs that end together do not mix.
func (s *Store) appendNew(size int) error {
	data := make([]byte, 0, size)
	for n, e := range s.entries {
		if !e.isSaved() {
			data = s.appendEntry(data, n, e)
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
			_, _ = buffered.Write(s.appendEntry(buffered.AvailableBuffer(), n, e))
		}
	}
	if err := cmp.Or(buffered.Flush(), out.Close()); err != nil {
		return err
	}
	// Windows replaces no file that is open.
	s.file.close()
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
