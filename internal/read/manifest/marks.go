package manifest

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
)

const (
	internalPrefix   = "internal.config.kubernetes.io/"
	pathMark         = "config.kubernetes.io/path"
	indexMark        = "config.kubernetes.io/index"
	kustomizeIDMark  = "kustomize.config.k8s.io/id"
	originMark       = "config.kubernetes.io/origin"
	transformersMark = "alpha.config.kubernetes.io/transformations"
)

// HostMarks is what kpt or kustomize says of an item in its annotations.
type HostMarks struct {
	// Path is relative to PackagePath, if there is one.
	Path, PackagePath string
	// Index is the position in the file. kustomize gives none.
	Index int
	// Kustomize is set if that host sent the item.
	Kustomize bool
	// Generated is set if Path is the config of the generator that made the item.
	Generated bool
	// Repo is the remote base that holds Path.
	Repo string
}

func marksOf(root *tree.Node) HostMarks {
	annotations := root.Get("metadata", "annotations")
	text := func(key string) string {
		value, _ := scalarText(annotations.Get(key))
		return value
	}
	marks := HostMarks{
		Path:        cmp.Or(text(internalPrefix+"path"), text(pathMark)),
		PackagePath: text(internalPrefix + "package-path"),
		Kustomize:   annotations.Get(kustomizeIDMark) != nil,
	}
	if !marks.Kustomize {
		marks.Index, _ = strconv.Atoi(cmp.Or(text(internalPrefix+"index"), text(indexMark)))
	}
	if written := text(originMark); written != "" && (marks.Kustomize || marks.Path == "") {
		origin, _, _ := tree.Parse([]byte(written), tree.YAML12)
		marks.Generated = origin.Get("path") == nil
		marks.Path = cmp.Or(origin.Get("path").Str(), origin.Get("configuredIn").Str())
		marks.Repo = origin.Get("repo").Str()
	}
	return marks
}

// withoutHostMarks drops the annotations that hosts add for their own use.
// It changes a tree that nobody else has seen yet.
func withoutHostMarks(root *tree.Node) *tree.Node {
	if annotations := root.Get("metadata", "annotations"); annotations.Kind() == tree.Map {
		*annotations = *annotations.Filter(func(annotation *tree.Node) bool {
			return !strings.HasPrefix(annotation.Key, internalPrefix) && !slices.Contains(
				[]string{pathMark, indexMark, kustomizeIDMark, originMark, transformersMark, "config.k8s.io/id"}, annotation.Key)
		})
	}
	return root
}

// IsFromKustomize reports whether kustomize sent the item, which need not be parsed yet.
func (d *Document) IsFromKustomize() bool {
	return (d.Node != nil || bytes.Contains(d.Data, []byte(kustomizeIDMark))) && d.Parse(ParseOptions{}).Marks.Kustomize
}
