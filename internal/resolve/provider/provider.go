// Package provider says how objects get onto a cluster although no sync applies them:
// a controller makes them from other objects, or the cluster has them from the start.
package provider

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Wildcard stands for the part of a name or namespace that only the cluster knows.
const Wildcard = "*"

// Product is an object that a controller makes from another.
type Product struct {
	// ID may have a Wildcard in its name and in its namespace.
	known.ID
	Keys Keys
	// OnlyAddsKeys is set if the controller writes to the object, and something else must create it.
	OnlyAddsKeys bool
}

// Keys are the names by which a reference picks a part of an object.
type Keys struct {
	Names []string
	// Complete is set if it has no others.
	Complete bool
}

// rule is one row of the table of what provides what.
type rule struct {
	// from is the kind that the controller watches, and makes the kind that it creates.
	from, makes schema.GroupKind
	// name lists the fields that may give the product's name, as dotted paths. The first that is set
	// counts, and a path through a list gives one product for each item.
	name []string
	// suffixes are added to the name. Each gives one product.
	suffixes []string
	// namespace is the field that gives the product's, or Wildcard. By default it is the object's own.
	namespace string
	// annotations is where the object gives those of the product.
	annotations string
	// when, if set, selects the objects that have the product.
	when func(*manifest.Object) bool
	// keys, if set, returns the product's keys.
	keys func(root *tree.Node) Keys
	// products takes the place of all the above but from, for a kind that they cannot describe.
	products func(root *tree.Node, namespace string) []Product
}

// Makers returns the kinds that the table names as making objects of a kind.
func Makers(kind schema.GroupKind) (makers []schema.GroupKind) {
	for _, r := range rules {
		if r.makes == kind && r.from.Kind != "" && !slices.Contains(makers, r.from) {
			makers = append(makers, r.from)
		}
	}
	return makers
}

// Products returns what controllers make from an object that is placed in a namespace.
func Products(o *manifest.Object, namespace string) (products []Product) {
	matching := rulesByKind()[o.GroupKind()]
	if !release.IsBuiltinGroup(o.GVK.Group) {
		matching = slices.Concat(matching, rulesByKind()[anyCustomKind])
	}
	var root *tree.Node
	for _, r := range matching {
		if r.when != nil && !r.when(o) {
			continue
		}
		if root == nil {
			root = o.Tree()
		}
		products = append(products, r.apply(root, namespace)...)
	}
	return products
}

func (r rule) apply(root *tree.Node, namespace string) (products []Product) {
	if r.products != nil {
		return r.products(root, namespace)
	}
	product := Product{ID: known.ID{GroupKind: r.makes, Namespace: r.namespaceOf(root, namespace)}}
	if r.keys != nil {
		product.Keys = r.keys(root)
	}
	suffixes := r.suffixes
	if suffixes == nil {
		suffixes = []string{""}
	}
	for _, name := range firstSet(root, r.name) {
		for _, suffix := range suffixes {
			product.Name = Pattern(name + suffix)
			products = append(products, product)
		}
	}
	if r.annotations == "" || !asksForCopies(root.Get(strings.Split(r.annotations, ".")...)) {
		return products
	}
	return withCopies(products)
}

func (r rule) namespaceOf(root *tree.Node, own string) string {
	switch {
	case r.makes == known.Namespace:
		return ""
	case r.namespace == Wildcard:
		return Wildcard
	case r.namespace != "":
		return Pattern(cmp.Or(root.Get(strings.Split(r.namespace, ".")...).Str(), own))
	default:
		return Pattern(own)
	}
}

// withCopies adds each product again, for any namespace.
func withCopies(products []Product) []Product {
	for _, product := range products {
		product.Namespace = Wildcard
		products = append(products, product)
	}
	return products
}

// firstSet returns the texts at the first of the paths that has any.
func firstSet(root *tree.Node, paths []string) []string {
	for _, path := range paths {
		if found := textsAt(root, strings.Split(path, ".")); len(found) > 0 {
			return found
		}
	}
	return nil
}

// textsAt follows keys through maps, and through every item of a list.
func textsAt(node *tree.Node, keys []string) (texts []string) {
	switch {
	case node.Kind() == tree.List:
		for i := range node.Children {
			texts = append(texts, textsAt(&node.Children[i], keys)...)
		}
	case node != nil && len(keys) > 0:
		return textsAt(node.Get(keys[0]), keys[1:])
	case node.Str() != "":
		return []string{node.Text}
	}
	return texts
}

// placeholders matches from the first to the last variable of Flux, SOPS, Go's templates and the Flux Operator's.
var placeholders = regexp.MustCompile(`(?s)(\$\{|\$\(|\{\{|<<|\*)(.*(\}|\)|>>|\*))?|^ENC\[.*`)

// Pattern puts one Wildcard in place of the variables in a name.
func Pattern(name string) string {
	if !strings.ContainsAny(name, "${<*[") {
		return name
	}
	return placeholders.ReplaceAllLiteralString(name, Wildcard)
}

// IsPattern reports whether only the cluster knows a part of the name.
func IsPattern(name string) bool { return strings.Contains(Pattern(name), Wildcard) }

// Matches reports whether a name fits a result of Pattern.
func Matches(pattern, name string) bool {
	prefix, suffix, isPattern := strings.Cut(pattern, Wildcard)
	if !isPattern {
		return pattern == name
	}
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	return hasPrefix && strings.HasSuffix(rest, suffix)
}
