package custom

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// readMetadata decodes a resource's metadata as a built-in kind's is, and keeps the decoder to explain errors with.
func (o *object) readMetadata(resource *tree.Node, content map[string]any) {
	if len(o.path) > 0 && resource.Get("metadata") == nil {
		return
	}
	d := decode.New(api.Request{Features: o.Features, GVK: o.GVK, Object: resource, ServerSide: o.ServerSide})
	var meta metav1.ObjectMeta
	d.At(diag.At("metadata"), decode.ObjectMeta, &meta)
	utilruntime.Must(objectmeta.SetObjectMeta(content, &meta))
	o.metadata[o.path.String()] = d
	o.noteMisplacedInMetadata(d.Faults)
	for _, fault := range d.Faults {
		o.faultyPaths = append(o.faultyPaths, slices.Concat(o.path, fault.Path))
	}
	if len(o.path) > 0 {
		o.embedded = append(o.embedded, slices.Clone(o.path))
	}
}

// noteMisplacedInMetadata corrects the help for a field of the resource that is indented under its metadata.
func (o *object) noteMisplacedInMetadata(faults []api.Fault) {
	for i, fault := range faults {
		if fault.Reason != api.UnknownField || len(fault.Path) != 2 {
			continue
		}
		key := fault.Path[1].Key
		if _, declared := o.schemaAt(o.path).Properties[key]; declared || key == "spec" {
			faults[i].Help = "move it out of metadata, to the same level"
			// What is required there is written, only in the wrong place.
			o.masked.AddUnknown(o.path.Key(key))
			o.faultyPaths = append(o.faultyPaths, o.path.Key(key))
		}
	}
}

// metadataOwner returns the length of the path to the resource whose metadata a path leads into.
func (o *object) metadataOwner(path diag.Path) (length int, found bool) {
	for i, step := range path {
		if step.Key == "metadata" && o.metadata[path[:i].String()] != nil {
			return i, true
		}
	}
	return 0, false
}

// explainMetadata reports on each resource's metadata. The errors are by the resource's path, and relative to it.
func (o *object) explainMetadata(errs map[string][]cause.Error, warnings []string) {
	root := decode.MetadataOnly(o.Release)
	o.faults = append(o.faults, explain.Report(o.metadata[""], root, errs[""], warnings)...)
	for _, resource := range o.embedded {
		for _, fault := range explain.Report(o.metadata[resource.String()], root, errs[resource.String()], nil) {
			fault.Path = slices.Concat(resource, fault.Path)
			o.faults = append(o.faults, fault)
		}
	}
}
