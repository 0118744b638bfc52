// Package depends reads the annotations by which one object waits for another,
// with the parsers that kpt and Config Sync use, and finds cycles among them.
package depends

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/cli-utils/pkg/object/dependson"
	"sigs.k8s.io/cli-utils/pkg/object/mutation"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// The annotations.
const (
	On       = dependson.Annotation
	Mutation = mutation.Annotation
)

// Dependencies is what an object's annotations ask for.
type Dependencies struct {
	// Refs holds each target of each annotation once.
	Refs []Ref
	// Malformed and Repeated are entries of depends-on.
	Malformed, Repeated []string
	Substitutions       []Substitution
	// BadMutation is why apply-time-mutation does not parse.
	BadMutation error
}

// Ref names an object that must be applied first.
type Ref struct {
	known.ID
	// Annotation is the one that names it, and is empty for an object's Namespace or CRD.
	Annotation string
}

// Read returns nil if the object has neither annotation. A value that is no string is another rule's fault.
func Read(o *manifest.Object) *Dependencies {
	on, mutations := o.Annotations.Get(On), o.Annotations.Get(Mutation)
	if on == nil && mutations == nil {
		return nil
	}
	d := &Dependencies{}
	if on.Kind() == tree.String {
		d.readDependsOn(on.Text)
	}
	if mutations.Kind() == tree.String {
		d.readMutations(mutations.Text)
	}
	return d
}

// readDependsOn goes entry by entry, since the library's own loop stops at the first fault.
func (d *Dependencies) readDependsOn(text string) {
	seen := map[object.ObjMetadata]int{}
	for entry := range strings.SplitSeq(text, ",") {
		target, err := dependson.ParseObjMetadata(entry)
		if err != nil {
			d.Malformed = append(d.Malformed, strings.TrimSpace(entry))
			continue
		}
		switch seen[target]++; seen[target] {
		case 1:
			d.Refs = append(d.Refs, Ref{idOf(target), On})
		case 2:
			d.Repeated = append(d.Repeated, strings.TrimSpace(entry))
		}
	}
}

func (d *Dependencies) readMutations(text string) {
	holder := &unstructured.Unstructured{}
	holder.SetAnnotations(map[string]string{Mutation: text})
	substitutions, err := mutation.ReadAnnotation(holder)
	if invalid, is := errors.AsType[object.InvalidAnnotationError](err); is {
		d.BadMutation = invalid.Cause
		return
	}
	seen := map[known.ID]bool{}
	for _, s := range substitutions {
		source := idOf(s.SourceRef.ToObjMetadata())
		d.Substitutions = append(d.Substitutions, Substitution{source, s.SourcePath, s.TargetPath, s.Token})
		if !seen[source] {
			seen[source], d.Refs = true, append(d.Refs, Ref{source, Mutation})
		}
	}
}

func idOf(o object.ObjMetadata) known.ID {
	return known.ID{GroupKind: o.GroupKind, Namespace: o.Namespace, Name: o.Name}
}

// Spell writes an identity as depends-on takes it.
func Spell(id known.ID) string {
	if id.Namespace == "" {
		return id.Group + "/" + id.Kind + "/" + id.Name
	}
	return id.Group + "/namespaces/" + id.Namespace + "/" + id.Kind + "/" + id.Name
}
