package kustomizer

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// The rules that report a build's warnings.
const (
	UnmatchedPatch    diag.RuleID = "unmatched-patch"
	UnmatchedImage    diag.RuleID = "unmatched-image"
	UnrunnablePlugin  diag.RuleID = "unrunnable-knvet-plugin"
	UnhashedReference diag.RuleID = "unhashed-reference"
)

func (b *build) addWarnings(output *render.Output, warnings []kustomize.Warning) {
	seen := map[string]bool{}
	for _, w := range warnings {
		// A base or component may be included many times.
		key := fmt.Sprint(w)
		if seen[key] {
			continue
		}
		seen[key] = true
		switch w.Kind {
		case kustomize.OutsideFile:
			output.Outside = append(output.Outside, render.OutsideFile{Site: b.siteNaming(w.Place, w.Subject), Name: w.Subject})
		case kustomize.OwnPlugin:
			b.addOwnPlugin(output, w)
		case kustomize.UnmatchedPatch:
			output.Warnings = append(output.Warnings, render.FindingAt(b.configAt(w.Place).site(diag.At("target")), diag.Finding{
				Rule:    UnmatchedPatch,
				Message: "this patch is not applied: no object matches its target {" + w.Subject + "}",
				Help:    "correct the target or, if nothing else that uses this patch needs it, delete the patch",
			}))
		case kustomize.UnmatchedImage:
			output.Warnings = append(output.Warnings, render.FindingAt(b.configAt(w.Place).site(nil), diag.Finding{
				Rule:    UnmatchedImage,
				Message: fmt.Sprintf("this entry changes no image: no container's image is named %q", w.Subject),
				Help:    "give the name as the container has it, with its registry and without its tag; if nothing needs the entry, delete it",
			}))
		case kustomize.UnhashedReference:
			for _, object := range output.Documents[w.Object].Parse(manifest.ParseOptions{}).Objects {
				output.Warnings = append(output.Warnings, render.FindingAt(object.Site(w.Place.Field), diag.Finding{
					Rule: UnhashedReference,
					Message: fmt.Sprintf("%s refers to the generated %s without the hash that kustomize adds to "+
						"its name", object.Kind, w.Subject),
					Help: unhashedHelp(object),
				}))
			}
		}
	}
}

func (b *build) addOwnPlugin(output *render.Output, w kustomize.Warning) {
	site := b.configAt(w.Place).site(nil)
	output.OwnPlugins = append(output.OwnPlugins, site)
	if w.Subject != "" && !workspace.HasFile(b.from, w.Subject) {
		output.Warnings = append(output.Warnings, render.FindingAt(site, diag.Finding{
			Rule:    UnrunnablePlugin,
			Message: "this entry runs knvet as " + b.name(w.Subject).Path + ", which does not exist, so the build fails",
			Help:    "commit the binary there, or take the entry out and run knvet vet before the merge",
		}))
	}
}

func unhashedHelp(referrer *manifest.Object) string {
	const off = "; or set disableNameSuffixHash in the generator's options"
	if group := referrer.GVK.Group; strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
		return "tell kustomize of this field, with a nameReference under configurations" + off
	}
	return "give the generator the namespace of this object, so that kustomize rewrites the reference" + off
}

// siteNaming returns the field of an entry that gives a path. A generator's file may be given as KEY=PATH.
func (b *build) siteNaming(place kustomize.Place, path string) manifest.Site {
	return b.configAt(place).find(func(node *tree.Node) bool {
		return path != "" && (node.Str() == path || strings.HasSuffix(node.Str(), "="+path))
	})
}
