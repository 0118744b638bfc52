package custom

import (
	"fmt"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// inherited is what a node inherits from those around it.
type inherited struct {
	// keeps is set where the server stores unknown fields.
	keeps bool
	// tolerates is set at any depth below x-kubernetes-preserve-unknown-fields,
	// where server-side apply lets through unknown fields that are then dropped.
	tolerates bool
	// discarded is set in a status that the server drops before it validates.
	discarded bool
}

// read returns a node as unstructured content, and reports what does not fit the structure of its schema.
func (o *object) read(n *tree.Node, s *structural.Structural, r inherited) any {
	if !o.fits(n, s, r) {
		o.wrongType(n, s)
		return n.Plain()
	}
	switch n.Kind() {
	case tree.Map:
		return o.readMap(n, s, r)
	case tree.List:
		return o.readList(n, s, r)
	}
	return n.Plain()
}

func (o *object) readAt(step diag.Step, n *tree.Node, s *structural.Structural, r inherited) any {
	o.path = append(o.path, step)
	value := o.read(n, s, r)
	o.path = o.path[:len(o.path)-1]
	return value
}

func (o *object) readMap(n *tree.Node, s *structural.Structural, r inherited) map[string]any {
	content := make(map[string]any, len(n.Children))
	isResource := len(o.path) == 0 || s.XEmbeddedResource
	r = r.within(s)
	for i := range n.Children {
		child := &n.Children[i]
		schema, inner := childSchema(s, child.Key), inherited{tolerates: r.tolerates, discarded: r.discarded}
		if len(o.path) == 0 && child.Key == "status" && o.kind.status != nil {
			inner.discarded = true
		}
		switch {
		case isResource && child.Key == "metadata":
		case isResource && (child.Key == "apiVersion" || child.Key == "kind"), schema == nil && r.keeps:
			content[child.Key] = child.Plain()
		case schema == nil:
			// Server-side apply drops a field only after validation.
			if o.unknownField(n, child, s, r, isResource) == api.Dropped {
				content[child.Key] = child.Plain()
			}
		case child.Kind() == tree.Null && !o.ServerSide && !schema.Nullable && schema.Default.Object == nil:
			// Pruned, as if it were not written.
		default:
			content[child.Key] = o.readAt(diag.Step{Key: child.Key}, child, schema, inner)
		}
	}
	if isResource {
		o.readMetadata(n, content)
	}
	return content
}

func (r inherited) within(s *structural.Structural) inherited {
	r.keeps = r.keeps || s.XPreserveUnknownFields
	r.tolerates = r.tolerates || r.keeps
	return r
}

func (o *object) readList(n *tree.Node, s *structural.Structural, r inherited) []any {
	schema, items := s.Items, make([]any, len(n.Children))
	if schema == nil {
		schema = &structural.Structural{}
	}
	for i := range n.Children {
		item := &n.Children[i]
		if o.ServerSide && s.XListType != nil && *s.XListType != "atomic" && !o.isEntry(n, s, i, r) {
			items[i] = item.Plain()
		} else {
			items[i] = o.readAt(diag.Step{Index: i, InList: true}, item, schema, r.within(s))
		}
	}
	return items
}

// isEntry reports an item of a set or keyed list that server-side apply cannot tell from others.
func (o *object) isEntry(n *tree.Node, list *structural.Structural, i int, r inherited) bool {
	item := &n.Children[i]
	switch {
	case item.Kind() == tree.Null:
		path := o.path.Index(i)
		o.refuse(api.Fault{Reason: api.WrongType, Finding: diag.Finding{
			Path:    path,
			Message: api.NameOf(path) + " is empty, which server-side apply refuses",
			Help:    "fill in the entry or remove its dash",
		}})
	case *list.XListType == "set" && !api.IsScalar(item) && list.Items != nil && o.fits(item, list.Items, inherited{}):
		if i > 0 && !api.IsScalar(&n.Children[i-1]) {
			o.masked.Add(o.path.Index(i), decode.Subtree)
			break
		}
		o.refuse(api.Fault{Reason: api.Invalid, Finding: diag.Finding{
			Path:    o.path.Index(i),
			Help:    "apply this object client-side, or give the list another x-kubernetes-list-type in " + o.kind.origin,
			Message: fmt.Sprintf("%s is a set, in which server-side apply refuses %s", api.NameOf(o.path), item.Kind()),
		}})
	case r.discarded && item.Kind() == tree.Map && isKeyless(item, list):
		// Elsewhere validation says so, since a key must be required or have a default.
		key := list.XListMapKeys[0]
		o.refuse(api.Fault{Reason: api.Invalid, Finding: diag.Finding{
			Path:    o.path.Index(i).Key(key),
			Help:    "add " + key,
			Message: fmt.Sprintf("%s is required: server-side apply tells the entries of %s apart by it", key, api.NameOf(o.path)),
		}})
	default:
		return true
	}
	return false
}

func isKeyless(item *tree.Node, list *structural.Structural) bool {
	return len(list.XListMapKeys) > 0 && list.Items != nil && !slices.ContainsFunc(list.XListMapKeys, func(key string) bool {
		return item.Get(key) != nil || list.Items.Properties[key].Default.Object != nil
	})
}

// fits reports whether the server takes a node for the schema's type.
func (o *object) fits(n *tree.Node, s *structural.Structural, r inherited) bool {
	kind := n.Kind()
	// Server-side apply takes any scalar for a string that has a format other than byte, and validation a list for any format.
	formatted := s.Type == "string" && s.ValueValidation != nil && s.ValueValidation.Format != ""
	loose := formatted && s.ValueValidation.Format != "byte" && o.Release >= firstWithLooseFormats
	leftToValidation := !o.ServerSide || loose && (api.IsScalar(n) || o.Release < firstWithScalarFormats)
	switch {
	case r.discarded && (leftToValidation || kind == tree.Null || s.Type == ""):
		return true
	case kind == tree.Null:
		return s.Nullable || s.Default.Object != nil || s.Type == "" && !s.XIntOrString
	case s.XIntOrString:
		return kind == tree.Int || kind == tree.String
	}
	switch s.Type {
	case "object":
		return kind == tree.Map
	case "array":
		return kind == tree.List
	case "string":
		return kind == tree.String || formatted && kind == tree.List && leftToValidation
	case "boolean":
		return kind == tree.Bool
	case "integer":
		return kind == tree.Int || kind == tree.Float && r.discarded
	case "number":
		return kind == tree.Int || kind == tree.Float
	}
	return true
}

func (o *object) wrongType(n *tree.Node, s *structural.Structural) {
	path, wanted := slices.Clone(o.path), typeOfSchema(s)
	fault := decode.WrongTypeFault(path, n, wanted, o.isInSecret(path))
	switch {
	case n.Kind() != tree.Null:
	case path[len(path)-1].InList:
		fault.Help = "fill in the entry or remove its dash"
	default:
		fault.Message += ": server-side apply refuses null where the schema is not nullable"
		fault.Help = "give the field a value, or delete it"
	}
	o.refuse(fault)
}

// refuse reports a value of which validation has nothing more to say.
func (o *object) refuse(fault api.Fault) {
	o.faults = append(o.faults, fault)
	o.masked.Add(fault.Path, decode.Subtree)
	o.faultyPaths = append(o.faultyPaths, fault.Path)
}

func typeOfSchema(s *structural.Structural) release.Type {
	switch {
	case s.XIntOrString:
		return release.IntOrString
	case s.Type == "array" && s.Items != nil:
		return "[]" + typeOfSchema(s.Items)
	case s.Type == "string":
		return release.String
	case s.Type == "boolean":
		return release.Bool
	case s.Type == "integer":
		return release.Int64
	case s.Type == "number":
		return release.Number
	}
	return "{}" + release.Any
}

// isInSecret reports whether a path leads into a Secret that the object embeds.
func (o *object) isInSecret(path diag.Path) bool {
	return secret.IsEmbedded(o.Object, path)
}
