package explain

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// Location is a field of the manifest. Its node is nil if the manifest lacks it.
type Location struct {
	Path  diag.Path
	Node  *tree.Node
	Shape *decode.Shape
}

// locator maps the server's paths, which follow its internal types and are
// not always careful, back to the manifest.
type locator struct {
	api.Request
	root  *decode.Shape
	index tree.Index
	// err is the error in hand.
	err cause.Error
	// holders lists the children of a collection that have a text, and
	// claimed counts those that an error has already been given.
	holders map[collection]map[string][]int
	claimed map[claim]int
}

// internalPaths pairs prefixes of the server's paths with the manifest's, by API version and kind.
var internalPaths = [...]struct{ kind, server, manifest string }{
	{"v1/CustomResourceDefinition", "spec.validation", "spec.versions[0].schema"},
	{"v1/CustomResourceDefinition", "spec.subresources", "spec.versions[0].subresources"},
	{"v1/CustomResourceDefinition", "spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
	{"v1/CustomResourceDefinition", "spec.selectableFields", "spec.versions[0].selectableFields"},
	{"v1/CustomResourceDefinition", "spec.version", "spec.versions[0].name"},
	{"v1/CustomResourceDefinition", "status.storedVersions", "spec.versions"},
	{"v1/CustomResourceDefinition", "spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
	{"v1/Node", "metadata.taints", "spec.taints"},
	{"v1/RuntimeClass", "overhead.limits", "overhead.podFixed"},
	{"v1/HorizontalPodAutoscaler", "spec.metrics", "spec.targetCPUUtilizationPercentage"},
}

// locateField finds a field by the server's path.
func (l *locator) locateField(serverPath string) Location {
	return l.locate(cause.Error{Error: &field.Error{Field: serverPath}})
}

// locate finds the field that an error is about.
func (l *locator) locate(err cause.Error) Location {
	serverPath := err.Field
	for _, p := range internalPaths {
		rest, found := strings.CutPrefix(serverPath, p.server)
		if found && p.kind == l.GVK.Version+"/"+l.GVK.Kind && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			serverPath = p.manifest + rest
		}
	}
	serverPath = strings.Replace(serverPath, ".overhead.limits", ".overhead", 1)
	text, _ := err.Value()
	l.err = err
	at := Location{Node: l.Object, Shape: l.root}
	for rest := serverPath; rest != "" && rest != "<nil>"; rest = strings.TrimPrefix(rest, ".") {
		if at.Shape.Is(decode.Leaf) && at.Shape.Name != release.Any {
			break
		}
		if rest[0] == '[' {
			at, rest = l.followBracket(at, rest)
		} else {
			at, rest = l.followName(at, rest, text)
		}
	}
	return l.narrow(l.sibling(l.whereWritten(at), text), text)
}

func (l *locator) key(at Location, key string) Location {
	next := Location{Path: at.Path.Key(key), Node: l.index.Get(at.Node, key)}
	if m := at.Shape.Member(key); m != nil {
		next.Shape = m.Shape
	} else if at.Shape.Is(decode.Map) {
		next.Shape = at.Shape.Element
	}
	return next
}

func (l *locator) item(at Location, i int) Location {
	next := Location{Path: at.Path.Index(i), Node: at.Node.At(diag.Path{{Index: i, InList: true}})}
	if at.Shape.Is(decode.List) {
		next.Shape = at.Shape.Element
	}
	return next
}

func (l *locator) followBracket(at Location, rest string) (Location, string) {
	end := strings.IndexByte(rest, ']')
	if end < 0 {
		return at, ""
	}
	// A key may itself hold a bracket.
	if last := strings.LastIndexByte(rest, ']'); l.index.Get(at.Node, rest[1:last]) != nil {
		end = last
	}
	inside, rest := rest[1:end], rest[end+1:]
	if at.Node.Kind() != tree.List && !at.Shape.Is(decode.List) {
		if at.Shape.Member("requests") != nil && strings.Trim(inside, "0123456789") != "" {
			at = l.key(at, "requests")
		}
		if at.Shape.Is(decode.Structure) && at.Shape.Member(inside) == nil || inside == "" && l.index.Get(at.Node, "") == nil {
			return at, rest
		}
		if unquoted, err := strconv.Unquote(inside); err == nil {
			inside = unquoted
		}
		return l.key(at, inside), rest
	}
	if i, err := strconv.Atoi(inside); err == nil {
		return l.item(at, i), rest
	}
	return l.itemWith(at, "name", inside, rest)
}

// itemWith picks the entry that the server names by one of its values, if any, and not by its index.
func (l *locator) itemWith(list Location, key, value, rest string) (Location, string) {
	if len(list.Node.Items()) == 1 {
		return l.item(list, 0), rest
	}
	if i, found := l.holder(collection{list.Node, key}, value); found {
		return l.item(list, i), rest
	}
	return list, ""
}

func (l *locator) followName(at Location, rest, value string) (Location, string) {
	end := strings.IndexAny(rest+".", ".[")
	name := rest[:end]
	switch {
	case at.Shape.Is(decode.List):
		return l.itemWith(at, name, value, rest)
	case at.Shape.Is(decode.Map) && l.index.Get(at.Node, name) == nil, l.index.Get(at.Node, rest) != nil:
		return l.key(at, rest), ""
	case !at.Shape.Is(decode.Structure):
		return l.key(at, name), rest[end:]
	}
	if spelt, found := spelling(at.Shape, name); found {
		return l.key(at, spelt), rest[end:]
	}
	// The server skips some levels, and makes up others.
	for _, level := range []string{"metadata", "spec", "template", "webhook", "exactly"} {
		if m := at.Shape.Member(level); m != nil && m.Shape.Member(name) != nil {
			return l.key(at, level), rest
		}
	}
	if found, is := l.search(at, name, value); is && end == len(rest) {
		return found, ""
	}
	return at, rest[end:]
}

// search looks for a key with a value, at any depth. An empty key stands for any.
func (l *locator) search(at Location, key, value string) (Location, bool) {
	if value == "" || at.Node == nil {
		return at, false
	}
	for i := range at.Node.Children {
		child := &at.Node.Children[i]
		if len(child.Children) == 0 && (key != "" && child.Key != key || child.Text != value) {
			continue
		}
		next := l.item(at, i)
		if at.Node.Kind() == tree.Map {
			next = l.key(at, child.Key)
		}
		if found, is := l.search(next, key, value); is || len(child.Children) == 0 {
			return found, true
		}
	}
	return at, false
}

// spelling finds the field that the server calls by a slightly different name.
func spelling(s *decode.Shape, name string) (string, bool) {
	others := map[string]string{
		"involvedObject": "regarding", "message": "note", "reportingComponent": "reportingController",
		"count": "deprecatedCount", "source": "deprecatedSource",
		"firstTimestamp": "deprecatedFirstTimestamp", "lastTimestamp": "deprecatedLastTimestamp",
		"persistentDisk": "gcePersistentDisk", "downwarAPI": "downwardAPI", "deprecatedTopology": "topology", "nominalConcurrencyShares": "assuredConcurrencyShares",
	}
	for _, candidate := range []string{name, name + "s", strings.TrimSuffix(name, "s"), others[name]} {
		if s.Member(candidate) != nil {
			return candidate, true
		}
	}
	for candidate := range s.Members() {
		if strings.EqualFold(candidate, name) {
			return candidate, true
		}
	}
	return "", false
}
