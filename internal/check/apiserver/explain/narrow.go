package explain

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// WhereWritten leads from a field that the server fills in to the one of the manifest that it fills it from.
func WhereWritten(request api.Request, root *decode.Shape, at Location) diag.Path {
	return (&locator{Request: request, root: root}).whereWritten(at).Path
}

func (l *locator) whereWritten(at Location) Location {
	if at.Node != nil {
		return at
	}
	copies := map[string]string{"data": "stringData", "clusterIPs": "clusterIP", "podCIDRs": "podCIDR", "serviceAccountName": "serviceAccount", "name": "generateName"}
	source := Location{Node: l.Object, Shape: l.root}
	for _, step := range at.Path {
		switch next := l.key(source, step.Key); {
		case step.InList && source.Node.Kind() == tree.String:
		case step.InList:
			source = l.item(source, step.Index)
		case copies[step.Key] != "" && (next.Node == nil || step.Key == "data"):
			source = l.key(source, copies[step.Key])
		default:
			source = next
		}
	}
	if source.Node == nil {
		return at
	}
	return source
}

// sibling corrects an error about a toleration's value, which the server files under its operator.
func (l *locator) sibling(at Location, value string) Location {
	if value == "" || api.NameOf(at.Path) != "operator" || at.Node.Str() == value {
		return at
	}
	path := at.Path[:len(at.Path)-1].Key("value")
	if node := l.Object.At(path); node.Str() == value {
		return Location{Path: path, Node: node}
	}
	return at
}

// narrow goes on from a structure, map or list to the child that the error is about.
func (l *locator) narrow(at Location, value string) Location {
	switch {
	case at.Node == nil || at.Shape == nil || at.Shape.Form == decode.Leaf || len(at.Path) == 0:
		return at
	case at.Shape.Form == decode.Structure && value == "" && at.Node.Get("type") != nil && l.err.Cause == cause.UpdateStrategyType:
		return l.key(at, "type")
	case at.Shape.Form == decode.Structure || at.Shape.Element.Form == decode.Structure:
		if found, is := l.search(at, "", value); is && len(found.Path) <= len(at.Path)+2 {
			return found
		}
		return at
	}
	if at.Shape.Element.Name == release.Quantity {
		// The value is in the server's spelling, but the detail may name the resource.
		for word := range strings.FieldsSeq(l.err.Detail) {
			if l.index.Get(at.Node, word) != nil {
				return l.key(at, word)
			}
		}
	}
	switch i, found := l.holder(collection{node: at.Node}, value); {
	case !found:
		return at
	case at.Node.Kind() == tree.List:
		return l.item(at, i)
	default:
		return l.key(at, at.Node.Children[i].Key)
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

// holder finds a child that has the text. The same error again gets the next one.
func (l *locator) holder(c collection, text string) (int, bool) {
	if l.holders == nil {
		l.holders, l.claimed = map[collection]map[string][]int{}, map[claim]int{}
	}
	if l.holders[c] == nil {
		l.holders[c] = c.holders()
	}
	holders, key := l.holders[c][text], claim{c, text, l.err.Detail}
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
			// An error without a value goes to any child that has the field.
			texts = []string{"", field.Text}
		}
		for _, text := range slices.Compact(texts) {
			holders[text] = append(holders[text], i)
		}
	}
	return holders
}
