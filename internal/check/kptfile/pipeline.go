package kptfile

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// Functions returns the mutators and validators of a Kptfile.
func Functions(kptfile *manifest.Object) []manifest.Field {
	pipeline := manifest.Field{Node: kptfile.Tree()}.Child("pipeline")
	functions := slices.AppendSeq(slices.Collect(pipeline.Each("mutators")), pipeline.Each("validators"))
	// kpt drops a null item.
	return slices.DeleteFunc(functions, func(function manifest.Field) bool { return !function.IsSet() })
}

// Check returns what kpt fn render has against a function. If its configPath is well-formed,
// Check returns that too, cleaned, for the caller to look for in the package.
func Check(function manifest.Field) (faults []diag.Finding, configPath string) {
	text := func(key string) string {
		if value := function.Get(key); value.IsSet() {
			return value.Text
		}
		return ""
	}
	fault := func(key, message, help string) {
		faults = append(faults, diag.Finding{Path: function.Path.Key(key), Message: message, Help: help})
	}
	switch image := text("image"); {
	case image == "" && text("exec") == "":
		fault("image", "this function has neither image nor exec", "name the function's image, or the program to run")
	case image != "" && text("exec") != "":
		fault("exec", "this function has both image and exec", "delete one of them")
	case image != "" && !isImage(image):
		fault("image", fmt.Sprintf("%q is not the name of an image", image), "write it as REGISTRY/NAME:TAG, with the name in lower case")
	}
	faults = slices.Concat(faults, configRefFaults(function), selectorFaults(function))
	switch configPath = path.Clean(text("configPath")); {
	case text("configPath") == "":
	case len(function.Get("configMap").Fields()) > 0:
		fault("configPath", "this function has both configMap and configPath", "delete one of them")
	case path.IsAbs(configPath) || strings.Contains(configPath, ".."):
		fault("configPath", "configPath "+text("configPath")+" is not a path within the package", "move the config into the package, and give its path from the Kptfile")
	default:
		return faults, configPath
	}
	return faults, ""
}

func configRefFaults(function manifest.Field) (faults []diag.Finding) {
	ref := function.Child("configRef")
	if !ref.IsSet() {
		return nil
	}
	if function.Get("configPath").Str() != "" || len(function.Get("configMap").Fields()) > 0 {
		faults = append(faults, diag.Finding{
			Path: ref.Path, Message: "this function has configRef beside another config",
			Help: "keep one of configMap, configPath and configRef",
		})
	}
	for _, key := range []string{"kind", "name"} {
		if !ref.Get(key).IsSet() {
			faults = append(faults, diag.Finding{
				Path: ref.Path.Key(key), Message: "configRef has no " + key,
				Help: "give the kind and the name of an object of the package",
			})
		}
	}
	return faults
}

func selectorFaults(function manifest.Field) (faults []diag.Finding) {
	for _, list := range []string{"selectors", "exclude"} {
		for selector := range function.Each(list) {
			pattern := selector.Child("resourceFileRegexp")
			if _, err := regexp.Compile(pattern.Str()); err != nil {
				faults = append(faults, diag.Finding{
					Path: pattern.Path, Message: "resourceFileRegexp does not compile: " + err.Error(),
					Help: "write a regular expression in Go's syntax, not a glob",
				})
			}
		}
	}
	return faults
}

func isImage(name string) bool {
	_, err := reference.Parse(name)
	return err == nil
}
