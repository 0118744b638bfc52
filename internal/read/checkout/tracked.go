package checkout

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// errIndexFormat is for an index that is damaged, or in a form that is not read here.
var errIndexFormat = errors.New("the format of Git's index is not known")

// trackedPaths returns the slash-separated paths in the index of a checkout, and the directories above them.
func trackedPaths(top string) (map[string]bool, error) {
	data, err := disk.ReadFile(filepath.Join(gitDirOf(top), "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]bool{}, nil
	}
	if err != nil {
		return nil, err
	}
	hashSize := sha1.Size
	if configValue(filepath.Join(commonDirOf(top), "config"), "extensions", "objectFormat") == "sha256" {
		hashSize = sha256.Size
	}
	names, err := parseIndex(data, hashSize)
	tracked := make(map[string]bool, len(names))
	for _, name := range names {
		// A sparse index ends the name of a directory with a slash.
		for name = strings.TrimSuffix(name, "/"); !tracked[name]; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	return tracked, err
}

// The layout of an index, as gitformat-index(5) gives it.
const (
	indexHeaderSize  = 12
	entryStatSize    = 40
	entryFlagsSize   = 2
	hasExtendedFlags = 0x4000
	entryAlignment   = 8
	// From this version on, a name is stored as its difference from the one before it.
	compressedVersion = 4
)

// parseIndex returns the names of the entries.
func parseIndex(data []byte, hashSize int) (names []string, err error) {
	if len(data) < indexHeaderSize || !bytes.HasPrefix(data, []byte("DIRC")) {
		return nil, errIndexFormat
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version > compressedVersion {
		return nil, errIndexFormat
	}
	r := indexReader{rest: data[indexHeaderSize:], hashSize: hashSize, compressed: version == compressedVersion}
	for range count {
		if !r.next() {
			return nil, errIndexFormat
		}
		names = append(names, r.name)
	}
	// A split index keeps most of its entries in another file.
	if bytes.HasPrefix(r.rest, []byte("link")) {
		return nil, errIndexFormat
	}
	return names, nil
}

type indexReader struct {
	rest       []byte
	hashSize   int
	compressed bool
	// name is that of the entry last read.
	name string
}

// next reads an entry, and reports whether it is whole.
func (r *indexReader) next() bool {
	start := entryStatSize + r.hashSize + entryFlagsSize
	if len(r.rest) < start+entryFlagsSize {
		return false
	}
	if binary.BigEndian.Uint16(r.rest[start-entryFlagsSize:])&hasExtendedFlags != 0 {
		start += entryFlagsSize
	}
	prefix := ""
	if r.compressed {
		dropped, size := offsetVarint(r.rest[start:])
		if size == 0 || dropped > len(r.name) {
			return false
		}
		prefix = r.name[:len(r.name)-dropped]
		start += size
	}
	suffix, _, terminated := bytes.Cut(r.rest[start:], []byte{0})
	end := start + len(suffix) + 1
	if !r.compressed {
		end = (end + entryAlignment - 1) / entryAlignment * entryAlignment
	}
	if !terminated || end > len(r.rest) {
		return false
	}
	r.name = prefix + string(suffix)
	r.rest = r.rest[end:]
	return true
}

// offsetVarint decodes Git's own kind of varint, as far as the length of a path needs. size is 0 if there is none.
func offsetVarint(data []byte) (value, size int) {
	const maxSize = 3
	for i, b := range data[:min(len(data), maxSize)] {
		value += int(b & 0x7f)
		if b&0x80 == 0 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}
