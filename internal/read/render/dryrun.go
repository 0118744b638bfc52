package render

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// reach reads all that a build may read. It errs on the side of too much:
// any text of a kustomization that names a file counts, whatever its field.
type reach struct {
	files workspace.FS
	bound string
	// dirs and read hold the real paths that have been visited.
	dirs, read map[string]bool
}

func (k Kustomize) dryRun(env Env) (*Output, error) {
	r := reach{files: env.Files, dirs: map[string]bool{}, read: map[string]bool{}}
	if bound := cmp.Or(k.Within, env.Root); bound != "" {
		r.bound = workspace.RealPath(env.Files, bound)
	}
	dir := workspace.RealPath(env.Files, k.Dir)
	if r.directory(dir, nil); k.Top != nil {
		top, err := tree.From(k.Top.Kustomization)
		if err != nil {
			return nil, err
		}
		r.kustomization(top, []string{dir})
	}
	return &Output{Inputs: slices.Sorted(maps.Keys(r.read))}, nil
}

// directory reads the kustomization of a directory. above holds those that include it.
func (r reach) directory(dir string, above []string) {
	if r.dirs[dir] {
		return
	}
	r.dirs[dir] = true
	if file := KustomizationFile(r.files, dir); file != nil {
		r.read[file.Absolute] = true
		// One that does not parse fails the build whatever the other files hold.
		root, _, _ := tree.Parse(file.Data, tree.YAML12)
		r.kustomization(root, append(slices.Clip(above), dir))
	}
}

// kustomization reads what the kustomization of the last directory names.
func (r reach) kustomization(root *tree.Node, dirs []string) {
	own := dirs[len(dirs)-1:]
	for _, field := range root.Fields() {
		switch strings.ToLower(field.Key) {
		case "resources", "bases", "components", "generators", "transformers", "validators":
			for _, entry := range field.Items() {
				if strings.Contains(entry.Text, "\n") {
					r.pluginConfigs([]byte(entry.Text), own)
				} else if path, isDir := r.visit(own[0], entry.Text, dirs); isDir {
					r.directory(path, dirs)
				}
			}
		case "helmcharts", "helmchartinflationgenerator":
			home := cmp.Or(root.Get("helmGlobals", "chartHome").Str(), types.HelmDefaultHome)
			r.whole(own[0], home)
			fallthrough
		default:
			r.texts(&field, own)
		}
	}
}

// visit reads the file that a name leads to, or reports that it is a directory.
func (r reach) visit(dir, name string, users []string) (path string, isDir bool) {
	if path = name; !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	info, err := r.files.Stat(path)
	if err != nil {
		return "", false
	}
	if path = workspace.RealPath(r.files, path); r.read[path] || r.bound != "" && !workspace.Within(path, r.bound) {
		return "", false
	}
	if !info.IsDir() {
		// A file that cannot be read names no other.
		data, _ := r.files.ReadFile(path)
		r.read[path] = true
		r.pluginConfigs(data, users)
	}
	return path, info.IsDir()
}

// pluginConfigs follows the configs of built-in plugins, whose paths start at the kustomization that uses them.
func (r reach) pluginConfigs(data []byte, dirs []string) {
	if !bytes.Contains(data, []byte("apiVersion: builtin")) && !bytes.Contains(data, []byte(`"builtin"`)) {
		return
	}
	for document := range bytes.SplitSeq(data, []byte("\n---")) {
		if root, _, _ := tree.Parse(document, tree.YAML12); root != nil {
			r.texts(root, dirs)
		}
	}
}

func (r reach) texts(node *tree.Node, dirs []string) {
	// A generator's file may be given as KEY=PATH.
	if name := node.Str()[strings.IndexByte(node.Str(), '=')+1:]; name != "" && !strings.Contains(name, "\n") && !filepath.IsAbs(name) {
		for _, dir := range dirs {
			r.visit(dir, name, nil)
		}
	}
	for i := range node.Children {
		r.texts(&node.Children[i], dirs)
	}
}

// whole reads everything below a directory.
func (r reach) whole(dir, name string) {
	if path, isDir := r.visit(dir, name, nil); isDir && !r.dirs[path] {
		r.dirs[path] = true
		// What cannot be listed cannot be built either.
		entries, _ := r.files.ReadDir(path)
		for _, entry := range entries {
			r.whole(path, entry.Name())
		}
	}
}
