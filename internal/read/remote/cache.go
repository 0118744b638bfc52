package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/cachedir"
	"github.com/knvet/knvet/internal/support/memo"
)

// Cache is what has been pulled. A nil Cache holds nothing.
// It looks for each Ref once, so that all of a run sees the same while another run pulls.
type Cache struct {
	// Dir is absolute, with links resolved.
	Dir string
	// Want, if set, is told of each Ref before it is looked up, and may fetch it. It returns why that failed.
	Want func(Ref) error

	found memo.Results[Ref, string]
}

// Open returns the user's cache, or nil if there is no directory for one.
func Open() *Cache {
	dir, err := cachedir.Pulled.Path()
	if err != nil {
		return nil
	}
	return &Cache{Dir: workspace.RealPath(disk, dir)}
}

// The directories of a Cache.
const (
	RecordsDir = "records"
	ContentDir = "pulled-content"
)

// Record is what the cache knows of a Ref. It does not hold the Ref, whose URL may have a password.
type Record struct {
	// Content is the file or directory, as ContentName gives it.
	Content string `json:",omitempty"`
	// Digest is that of a file.
	Digest string `json:",omitempty"`
	// Resolved is the version, tag or commit that the Ref led to.
	Resolved string         `json:",omitempty"`
	NotFound *NotFoundError `json:",omitempty"`
}

// Digest returns the SHA-256 of some data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// RecordPath returns where the record of a Ref is kept.
func (c *Cache) RecordPath(ref Ref) string {
	text, _ := json.Marshal(ref) // Strings and booleans always marshal.
	return filepath.Join(c.Dir, RecordsDir, Digest(text))
}

var disk workspace.Disk

// ReadRecord returns an empty record for one that is absent or damaged.
func ReadRecord(path string) (record Record) {
	data, err := disk.ReadFile(path)
	if err != nil || json.Unmarshal(data, &record) != nil {
		return Record{}
	}
	return record
}

// ContentName returns the name for what a Ref led to. id tells apart all that the same address may give.
// The name ends in that address, so that Shown needs nothing but a path.
func ContentName(ref Ref, id string) string {
	const longestName = 200
	escaped := url.QueryEscape(ref.Address())
	return Digest([]byte(escaped + "\n" + id))[:32] + "/" + escaped[:min(len(escaped), longestName)]
}

// ContentPath returns where the content of a record lies.
func (c *Cache) ContentPath(record Record) string {
	return filepath.Join(c.Dir, ContentDir, filepath.Clean("/"+record.Content))
}

// Top returns the pulled file or directory that holds a path.
func Top(path string) (top string, pulled bool) {
	const marker = string(filepath.Separator) + ContentDir + string(filepath.Separator)
	before, after, _ := strings.Cut(filepath.FromSlash(path), marker)
	parts := strings.SplitN(after, string(filepath.Separator), 3)
	if len(parts) < 2 {
		return "", false
	}
	return before + marker + filepath.Join(parts[0], parts[1]), true
}

// Shown spells the path of something pulled by its address. It returns any other path as it is.
func Shown(path string) string {
	top, pulled := Top(path)
	address, err := url.QueryUnescape(filepath.Base(top))
	if !pulled || err != nil || !strings.Contains(address, ":") {
		return path
	}
	return address + filepath.ToSlash(path[len(top):])
}

// Has reports whether the content of a record is there and, for a file, still has its digest.
func (c *Cache) Has(record Record) bool {
	path := c.ContentPath(record)
	// A cache inside a checkout may hold links that a pull request has added.
	if resolved, err := disk.EvalSymlinks(path); record.Content == "" || err != nil || resolved != path {
		return false
	}
	if record.Digest == "" {
		return workspace.IsDir(disk, path)
	}
	data, err := disk.ReadFile(path)
	return err == nil && Digest(data) == record.Digest
}

// Find returns the path of a pulled thing. Its error is a *MissingError or a *NotFoundError.
func (c *Cache) Find(ref Ref) (string, error) {
	if c == nil {
		return "", &MissingError{Ref: ref}
	}
	return c.found.Get(ref, func() (string, error) { return c.find(ref) })
}

func (c *Cache) find(ref Ref) (string, error) {
	missing := &MissingError{Ref: ref}
	if c.Want != nil {
		if err := c.Want(ref); err != nil {
			missing.Failure = err.Error()
		}
	}
	switch record := ReadRecord(c.RecordPath(ref)); {
	case c.Dir == "":
		return "", missing
	case record.NotFound != nil:
		return "", record.NotFound
	case c.Has(record):
		return c.ContentPath(record), nil
	default:
		return "", missing
	}
}

// Read returns the archive of a Chart, or the content of a File. Its errors are those of Find.
func (c *Cache) Read(ref Ref) ([]byte, error) {
	path, err := c.Find(ref)
	if err != nil {
		return nil, err
	}
	data, err := disk.ReadFile(path)
	if err != nil {
		return nil, &MissingError{Ref: ref}
	}
	return data, nil
}
