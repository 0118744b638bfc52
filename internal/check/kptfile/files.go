package kptfile

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Files indexes a directory's files by name.
type Files struct {
	listed  map[string]*manifest.File
	names   *nearest.Index
	objects map[string]int
	// packages holds the directories that have a Kptfile.
	packages map[string]bool
	// incomplete is set if the settings leave some files out.
	incomplete bool
}

// FilesOf indexes a package that is a directory.
func FilesOf(t *target.Sync) Files {
	files := Files{
		listed: map[string]*manifest.File{}, objects: map[string]int{}, packages: map[string]bool{},
		incomplete: len(t.Settings.Exclude) > 0,
	}
	for _, file := range t.Package.Listing.Manifests {
		files.listed[file.Name] = file
	}
	files.names = nearest.NewIndex(slices.Collect(maps.Keys(files.listed)))
	for _, document := range t.Package.Documents {
		files.objects[document.File.Name] += min(len(document.Objects), 1)
		if document.File.IsKptfile() {
			files.packages[document.File.Dir()] = true
		}
	}
	return files
}

// ConfigFault returns what kpt has against a configPath of the Kptfile in dir. Its Message is empty if nothing.
func (files Files) ConfigFault(dir, configPath string) diag.Finding {
	name := path.Join(dir, configPath)
	owner := path.Dir(name)
	for !files.packages[owner] && owner != "." {
		owner = path.Dir(owner)
	}
	switch file := files.listed[name]; {
	case file == nil && files.incomplete:
	case file == nil:
		f := diag.Finding{
			Message: "configPath names " + configPath + ", which is no manifest of the package",
			Help:    "add the file, or correct the path, which starts at the Kptfile",
		}
		if meant, near := files.names.To(name); near {
			f.Help = "did you mean " + strings.TrimPrefix(meant, dir+"/") + "? If not, " + f.Help
		}
		return f
	case file.RenderIgnored:
		return diag.Finding{
			Message: "configPath names " + configPath + ", which .krmignore hides from kpt",
			Help:    "take it out of .krmignore, and annotate it with " + known.LocalConfig + `: "true"`,
		}
	case owner != dir:
		return diag.Finding{
			Message: "configPath names " + configPath + ", which belongs to a subpackage",
			Help:    "move the config into this package",
		}
	case files.objects[name] > 1:
		return diag.Finding{
			Message: fmt.Sprintf("configPath names %s, which holds %d objects", configPath, files.objects[name]),
			Help:    "give the function's config a file of its own",
		}
	}
	return diag.Finding{}
}
