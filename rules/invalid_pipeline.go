package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-pipeline", Severity: diag.Error, Requires: analysis.PackageInventory, Blocks: diag.BlocksNothing,
	Doc: `kpt fn render would refuse a Kptfile's pipeline, or what it is to run on.

It says "Kptfile is invalid" unless each function has an image or an exec, and at
most one config, which must be the only object of a file in the same package.
It also reads local config and JSON files, and wants each to be an object with a
name; list any other in .krmignore.`,
	Example: example.Example{Diff: example.Deployment + example.Kptfile + `
 pipeline:
   mutators:
   - image: set-labels:v0.2
-    configPath: label.yaml
+    configPath: labels.yaml
== labels.yaml` + example.ConfigMap + `
   annotations:
     config.kubernetes.io/local-config: "true"`},
	Check: checkInvalidPipeline,
})

func checkInvalidPipeline(p *analysis.Pass) {
	renders, files := false, sync.OnceValue(func() packageFiles { return filesOf(p) })
	isListed := len(p.Package.Listing.Manifests) > 0
	for _, object := range kptfiles(p) {
		// A misspelt field is the fault, and not that the right one is missing.
		if len(kptfile.Decode(object.Object)) > 0 {
			continue
		}
		for _, function := range kptfile.Functions(object.Object) {
			renders = true
			faults, configPath := kptfile.Check(function)
			if configPath != "" && isListed {
				if f := files().configFault(p, object.Doc.File.Dir(), configPath); f.Message != "" {
					f.Path = function.Path.Key("configPath")
					faults = append(faults, f)
				}
			}
			for _, f := range faults {
				p.Report(object, stopsRender.Of(f))
			}
		}
	}
	if renders && isListed {
		reportNonResources(p)
	}
}

// packageFiles indexes a directory's files by name.
type packageFiles struct {
	listed  map[string]*manifest.File
	objects map[string]int
	// packages holds the directories that have a Kptfile.
	packages map[string]bool
}

func filesOf(p *analysis.Pass) packageFiles {
	files := packageFiles{map[string]*manifest.File{}, map[string]int{}, map[string]bool{}}
	for _, file := range p.Package.Listing.Manifests {
		files.listed[file.Name] = file
	}
	for _, document := range p.Package.Documents {
		files.objects[document.File.Name] += min(len(document.Objects), 1)
		if document.File.IsKptfile() {
			files.packages[document.File.Dir()] = true
		}
	}
	return files
}

func (files packageFiles) configFault(p *analysis.Pass, dir, configPath string) diag.Diagnostic {
	name := path.Join(dir, configPath)
	owner := path.Dir(name)
	for !files.packages[owner] && owner != "." {
		owner = path.Dir(owner)
	}
	switch file := files.listed[name]; {
	case file == nil && len(p.Settings.Exclude) > 0:
	case file == nil:
		f := diag.Diagnostic{Message: "configPath names " + configPath + ", which is no manifest of the package", Help: "add the file, or correct the path, which starts at the Kptfile"}
		if meant, near := nearest.To(name, slices.Collect(maps.Keys(files.listed))); near {
			f.Help = "did you mean " + strings.TrimPrefix(meant, dir+"/") + "? If not, " + f.Help
		}
		return f
	case file.RenderIgnored:
		return diag.Diagnostic{Message: "configPath names " + configPath + ", which .krmignore hides from kpt", Help: "take it out of .krmignore, and annotate it with " + markLocal}
	case owner != dir:
		return diag.Diagnostic{Message: "configPath names " + configPath + ", which belongs to a subpackage", Help: "move the config into this package"}
	case files.objects[name] > 1:
		return diag.Diagnostic{Message: fmt.Sprintf("configPath names %s, which holds %d objects", configPath, files.objects[name]), Help: "give the function's config a file of its own"}
	}
	return diag.Diagnostic{}
}

// reportNonResources reports what kpt fn render reads and kpt live apply leaves alone.
func reportNonResources(p *analysis.Pass) {
	for _, object := range p.All {
		if object.Local && !object.Metadata.Get("name").IsSet() && !object.Doc.File.RenderIgnored && !object.Doc.IsList {
			p.Report(object, stopsRender.Of(diag.Diagnostic{
				Path: diag.AtName, Message: object.Kind + " has no name, which kpt fn render asks of local config too", Help: "set metadata.name",
			}))
		}
	}
	for _, document := range p.Package.Documents {
		if file := document.File; file.IsJSON() && !file.Explicit && !file.KrmIgnored && !file.RenderIgnored && len(document.Defects) > 0 {
			p.ReportDocument(document, stopsRender.Of(diag.Diagnostic{
				At: document.Defects[0].At, Message: "kpt fn render reads JSON files too, and this is no Kubernetes object", Help: "list the file in .krmignore",
			}))
		}
	}
}
