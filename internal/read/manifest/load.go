package manifest

import (
	"fmt"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// MaxDocuments is the most documents or items of one package.
const MaxDocuments = 500_000

// ErrTooMany says that a package is past MaxDocuments.
var ErrTooMany = tree.LimitError(fmt.Sprintf("the input has more than the limit of %d documents", MaxDocuments))

// Load reads the file, once. A failure is left in Err.
func (f *File) Load(files workspace.FS) {
	if f.Data != nil || f.Err != nil {
		return
	}
	saved, err := files.ReadFile(f.Absolute)
	if f.Err = workspace.WithoutPath(err); err == nil {
		f.SetData(saved)
	}
}
