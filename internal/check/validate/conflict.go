package validate

import (
	"reflect"
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// maxConflicts is the most faults of one object that are traced, since each takes several validations.
const maxConflicts = 8

// traceConflicts is for a built object. The server may blame a field that is as it was written, when the
// fault is that a patch has set another against it: a limit below the request, or a second type of volume.
func (s *Server) traceConflicts(t *target.Sync, o *target.Object, faults []apiserver.Fault) {
	isInvalid := func(f apiserver.Fault) bool { return f.Reason == apiserver.Invalid }
	if !slices.ContainsFunc(faults, isInvalid) || len(faults) > maxConflicts || !o.Doc.Rendered || o.Doc.Written() == nil {
		return
	}
	c := conflicts{server: s, target: t, object: o, written: o.Doc.Written().Doc.Locator()}
	for i, fault := range faults {
		if _, trace := c.written.Trace(o.Object, fault.Path); trace == manifest.Kept && isInvalid(fault) && has(s.Create(t, o), fault) {
			faults[i].Conflict = c.find(fault)
		}
	}
}

func has(verdict apiserver.Verdict, fault apiserver.Fault) bool {
	return slices.ContainsFunc(verdict.Faults, func(f apiserver.Fault) bool { return f.Reason == fault.Reason && slices.Equal(f.Path, fault.Path) })
}

type conflicts struct {
	server  *Server
	target  *target.Sync
	object  *target.Object
	written *manifest.Locator
}

// find undoes each change beside the faulty field, the nearest first, until the fault is gone.
func (c conflicts) find(fault apiserver.Fault) diag.Path {
	root := c.object.Tree()
	for end := len(fault.Path) - 1; end > 0; end-- {
		parent := fault.Path[:end]
		before, _ := c.written.Trace(c.object.Object, parent)
		for _, field := range root.At(parent).Fields() {
			original := before.Get(field.Key)
			if field.Key == fault.Path[end].Key || original != nil && reflect.DeepEqual(original.Plain(), field.Plain()) {
				continue
			}
			// A new fault may only have ended the validation early.
			if verdict := c.createWith(parent, field.Key, original); !has(verdict, fault) && !slices.ContainsFunc(verdict.Faults, c.isNew) {
				return c.changedIn(parent.Key(field.Key), &field, fault.Path[len(fault.Path)-1].Key)
			}
		}
	}
	return nil
}

func (c conflicts) isNew(fault apiserver.Fault) bool {
	return !has(c.server.Create(c.target, c.object), fault)
}

// createWith validates the object with one field of a map replaced or, for nil, left out.
func (c conflicts) createWith(parent diag.Path, key string, value *tree.Node) apiserver.Verdict {
	request := c.server.Request(c.target, c.object)
	if fields := request.Object.At(parent); fields != nil {
		*fields = *fields.Filter(func(field *tree.Node) bool { return field.Key != key })
		if value != nil {
			fields.Children = append(fields.Children, *value)
		}
	}
	return apiserver.Create(request)
}

// changedIn returns a field at or below the path that the build has set, one with the key if there is such.
func (c conflicts) changedIn(path diag.Path, node *tree.Node, key string) (changed diag.Path) {
	if _, trace := c.written.Trace(c.object.Object, path); trace != manifest.Kept {
		changed = path
	}
	for i := range node.Children {
		below := path.Key(node.Children[i].Key)
		if node.Kind() == tree.List {
			below = path.Index(i)
		}
		if found := c.changedIn(below, &node.Children[i], key); found != nil && (changed == nil || found[len(found)-1].Key == key) {
			changed = found
		}
	}
	return changed
}
