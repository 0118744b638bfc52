package apiserver

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// whereWritten leads from a field that the server fills in to the one that it fills it from.
func (l *locator) whereWritten(at place) place {
	if at.node != nil || l.root == nil {
		return at
	}
	copies := map[string]string{"data": "stringData", "clusterIPs": "clusterIP", "podCIDRs": "podCIDR", "serviceAccountName": "serviceAccount", "name": "generateName"}
	source := place{node: l.Object, shape: l.root}
	for _, step := range at.path {
		switch next := l.key(source, step.Key); {
		case step.InList && source.node.Kind() == tree.String:
		case step.InList:
			source = l.item(source, step.Index)
		case copies[step.Key] != "" && (next.node == nil || step.Key == "data"):
			source = l.key(source, copies[step.Key])
		default:
			source = next
		}
	}
	if source.node == nil {
		return at
	}
	return source
}

// sibling corrects a complaint about a toleration's value, which the server files under its operator.
func (l *locator) sibling(at place, value string) place {
	if value == "" || nameOf(at.path) != "operator" || at.node.Str() == value {
		return at
	}
	path := at.path[:len(at.path)-1].Key("value")
	if node := l.Object.At(path); node.Str() == value {
		return place{path: path, node: node}
	}
	return at
}

// narrow goes on from a structure, map or list to the child that the complaint is about.
func (l *locator) narrow(at place, value string) place {
	switch {
	case at.node == nil || at.shape == nil || at.shape.form == leafForm || len(at.path) == 0:
		return at
	case at.shape.form == structureForm && value == "" && at.node.Get("type") != nil && strings.Contains(l.detail, "RollingUpdate"):
		return l.key(at, "type")
	case at.shape.form == structureForm || at.shape.element.form == structureForm:
		if found, is := l.search(at, "", value); is && len(found.path) <= len(at.path)+2 {
			return found
		}
		return at
	}
	if at.shape.element.name == release.Quantity {
		// The value is in the server's spelling, but the detail may name the resource.
		for word := range strings.FieldsSeq(l.detail) {
			if l.index.Get(at.node, word) != nil {
				return l.key(at, word)
			}
		}
	}
	switch i, found := l.holder(collection{node: at.node}, value); {
	case !found:
		return at
	case at.node.Kind() == tree.List:
		return l.item(at, i)
	default:
		return l.key(at, at.node.Children[i].Key)
	}
}

// collection is a map or list whose children are known by one of their fields or, without that, by their key and text.
type collection struct {
	node  *tree.Node
	field string
}

type claim struct {
	collection
	text, detail string
}

// holder finds a child that has the text. The same complaint again gets the next one.
func (l *locator) holder(c collection, text string) (int, bool) {
	if l.holders == nil {
		l.holders, l.claimed = map[collection]map[string][]int{}, map[claim]int{}
	}
	if l.holders[c] == nil {
		l.holders[c] = c.holders()
	}
	holders, key := l.holders[c][text], claim{c, text, l.detail}
	if len(holders) == 0 {
		return 0, false
	}
	l.claimed[key]++
	return holders[min(l.claimed[key], len(holders))-1], true
}

func (c collection) holders() map[string][]int {
	holders := map[string][]int{}
	for i := 0; c.node != nil && i < len(c.node.Children); i++ {
		child := &c.node.Children[i]
		texts := slices.DeleteFunc([]string{child.Key, child.Text}, func(text string) bool { return text == "" })
		if field := child.Get(c.field); c.field != "" && field != nil {
			// A complaint without a value goes to any child that has the field.
			texts = []string{"", field.Text}
		}
		for _, text := range slices.Compact(texts) {
			holders[text] = append(holders[text], i)
		}
	}
	return holders
}

// scalarText spells a value of the server's, unless it is a structure.
func scalarText(value any) (string, bool) {
	if quantity, is := value.(resource.Quantity); is {
		return quantity.String(), true
	}
	switch v := reflect.Indirect(reflect.ValueOf(value)); {
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.CanInt() || v.CanFloat() || v.Kind() == reflect.Bool:
		return fmt.Sprint(v), true
	}
	return "", false
}
