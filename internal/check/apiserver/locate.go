package apiserver

import (
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// place is a field of the manifest. Its node is nil if the manifest lacks it.
type place struct {
	path  diag.Path
	node  *tree.Node
	shape *shape
}

// locator maps the server's paths, which follow its internal types and are
// not always careful, back to the manifest.
type locator struct {
	Request
	// root is nil for a custom resource, whose paths need only the tree.
	root  *shape
	index tree.Index
	// detail is that of the complaint in hand.
	detail string
	// holders lists the children of a collection that have a text, and
	// claimed counts those that a complaint has already been given.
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

// locate finds the field that a complaint about a value, which may be nil, is about.
func (l *locator) locate(serverPath string, value any, detail string) place {
	for _, p := range internalPaths {
		rest, found := strings.CutPrefix(serverPath, p.server)
		if found && p.kind == l.GVK.Version+"/"+l.GVK.Kind && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			serverPath = p.manifest + rest
		}
	}
	serverPath = strings.Replace(serverPath, ".overhead.limits", ".overhead", 1)
	text, _ := scalarText(value)
	l.detail = detail
	at := place{node: l.Object, shape: l.root}
	for rest := serverPath; rest != "" && rest != "<nil>"; rest = strings.TrimPrefix(rest, ".") {
		if at.shape.is(leafForm) && at.shape.name != release.Any {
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

func (l *locator) key(at place, key string) place {
	next := place{path: at.path.Key(key), node: l.index.Get(at.node, key)}
	if m := at.shape.member(key); m != nil {
		next.shape = m.shape
	} else if at.shape.is(mapForm) {
		next.shape = at.shape.element
	}
	return next
}

func (l *locator) item(at place, i int) place {
	next := place{path: at.path.Index(i), node: at.node.At(diag.Path{{Index: i, InList: true}})}
	if at.shape.is(listForm) {
		next.shape = at.shape.element
	}
	return next
}

func (l *locator) followBracket(at place, rest string) (place, string) {
	end := strings.IndexByte(rest, ']')
	if end < 0 {
		return at, ""
	}
	// A key may itself hold a bracket.
	if last := strings.LastIndexByte(rest, ']'); l.index.Get(at.node, rest[1:last]) != nil {
		end = last
	}
	inside, rest := rest[1:end], rest[end+1:]
	if at.node.Kind() != tree.List && !at.shape.is(listForm) {
		if at.shape.member("requests") != nil && strings.Trim(inside, "0123456789") != "" {
			at = l.key(at, "requests")
		}
		if at.shape.is(structureForm) && at.shape.member(inside) == nil || inside == "" && l.index.Get(at.node, "") == nil {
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
func (l *locator) itemWith(list place, key, value, rest string) (place, string) {
	if len(list.node.Items()) == 1 {
		return l.item(list, 0), rest
	}
	if i, found := l.holder(collection{list.node, key}, value); found {
		return l.item(list, i), rest
	}
	return list, ""
}

func (l *locator) followName(at place, rest, value string) (place, string) {
	end := strings.IndexAny(rest+".", ".[")
	name := rest[:end]
	switch {
	case at.shape.is(listForm):
		return l.itemWith(at, name, value, rest)
	case at.shape.is(mapForm) && l.index.Get(at.node, name) == nil, l.index.Get(at.node, rest) != nil:
		return l.key(at, rest), ""
	case !at.shape.is(structureForm):
		return l.key(at, name), rest[end:]
	}
	if spelt, found := spelling(at.shape, name); found {
		return l.key(at, spelt), rest[end:]
	}
	// The server skips some levels, and makes up others.
	for _, level := range []string{"metadata", "spec", "template", "webhook", "exactly"} {
		if m := at.shape.member(level); m != nil && m.shape.member(name) != nil {
			return l.key(at, level), rest
		}
	}
	if found, is := l.search(at, name, value); is && end == len(rest) {
		return found, ""
	}
	return at, rest[end:]
}

// search looks for a key with a value, at any depth. An empty key stands for any.
func (l *locator) search(at place, key, value string) (place, bool) {
	if value == "" || at.node == nil {
		return at, false
	}
	for i := range at.node.Children {
		child := &at.node.Children[i]
		if len(child.Children) == 0 && (key != "" && child.Key != key || child.Text != value) {
			continue
		}
		next := l.item(at, i)
		if at.node.Kind() == tree.Map {
			next = l.key(at, child.Key)
		}
		if found, is := l.search(next, key, value); is || len(child.Children) == 0 {
			return found, true
		}
	}
	return at, false
}

// spelling finds the field that the server calls by a slightly different name.
func spelling(s *shape, name string) (string, bool) {
	others := map[string]string{
		"involvedObject": "regarding", "message": "note", "reportingComponent": "reportingController",
		"count": "deprecatedCount", "source": "deprecatedSource",
		"firstTimestamp": "deprecatedFirstTimestamp", "lastTimestamp": "deprecatedLastTimestamp",
		"persistentDisk": "gcePersistentDisk", "downwarAPI": "downwardAPI", "deprecatedTopology": "topology", "nominalConcurrencyShares": "assuredConcurrencyShares",
	}
	for _, candidate := range []string{name, name + "s", strings.TrimSuffix(name, "s"), others[name]} {
		if s.member(candidate) != nil {
			return candidate, true
		}
	}
	for candidate := range s.members() {
		if strings.EqualFold(candidate, name) {
			return candidate, true
		}
	}
	return "", false
}
