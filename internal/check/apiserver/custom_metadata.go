package apiserver

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

const objectMeta = "meta.v1.ObjectMeta"

// readMetadata decodes a resource's metadata as a built-in kind's is, and keeps the decoder to explain errors with.
func (o *customObject) readMetadata(resource *tree.Node, content map[string]any) {
	if len(o.path) > 0 && resource.Get("metadata") == nil {
		return
	}
	d := newDecoder(Request{Release: o.Release, GVK: o.GVK, Object: resource, ServerSide: o.ServerSide})
	var meta metav1.ObjectMeta
	d.decodeAt(diag.At("metadata"), objectMeta, &meta)
	utilruntime.Must(objectmeta.SetObjectMeta(content, &meta))
	o.metadata[o.path.String()] = d
	for _, fault := range d.faults {
		o.upsets = append(o.upsets, slices.Concat(o.path, fault.Path))
	}
	if len(o.path) > 0 {
		o.embedded = append(o.embedded, slices.Clone(o.path))
	}
}

// metadataOwner returns the length of the path to the resource whose metadata a path leads into.
func (o *customObject) metadataOwner(path diag.Path) (length int, found bool) {
	for i, step := range path {
		if step.Key == "metadata" && o.metadata[path[:i].String()] != nil {
			return i, true
		}
	}
	return 0, false
}

// explainMetadata reports on each resource's metadata. The errors are by the resource's path, and relative to it.
func (o *customObject) explainMetadata(errs map[string]field.ErrorList, warnings []string) {
	members := map[string]*member{"metadata": {shape: shapeOf(o.Release, objectMeta, nil)}}
	root := &shape{release: o.Release, form: structureForm, members: func() map[string]*member { return members }}
	o.faults = append(o.faults, o.metadata[""].report(root, errs[""], warnings)...)
	for _, resource := range o.embedded {
		for _, fault := range o.metadata[resource.String()].report(root, errs[resource.String()], nil) {
			fault.Path = slices.Concat(resource, fault.Path)
			o.faults = append(o.faults, fault)
		}
	}
}
