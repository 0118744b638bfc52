package configconnector

import (
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// listedFields are all that the webhook compares of two kinds, whatever their CRDs say.
var listedFields = map[string][]string{
	"LoggingLogMetric":        {"resourceID", "projectRef", "metricDescriptor.metricKind", "metricDescriptor.valueType"},
	"GKEHubFeatureMembership": {"featureRef", "location", "projectRef", "membershipLocation", "membershipRef"},
}

// locationKinds have a location that the webhook compares, though its description does not say so.
var locationKinds = []string{
	"ComputeAddress", "ComputeBackendService", "ComputeDisk", "ComputeForwardingRule", "ComputeHealthCheck", "ComputeNetworkEndpointGroup",
	"ComputeSSLCertificate", "ComputeTargetHTTPProxy", "ComputeTargetHTTPSProxy", "ComputeURLMap", "VPCAccessConnector",
}

// iamKinds are not sent to the webhook. Their CRDs have rules instead.
var iamKinds = []string{"IAMPolicy", "IAMPartialPolicy", "IAMPolicyMember", "IAMAuditConfig"}

// ImmutableChanges returns the changes to fields that cannot change.
func (u Update) ImmutableChanges() []Change {
	c := &comparison{Update: u}
	at := diag.AtAnnotations.Key(StateIntoSpec)
	before, after := u.Live.Annotations.Get(StateIntoSpec), u.Annotations.Get(StateIntoSpec)
	if after.IsSet() && before.IsSet() && !slices.Contains(iamKinds, u.Kind) {
		c.compare(at, before, after, true)
	}
	before, after = u.Live.Tree().Get("spec"), u.Tree().Get("spec")
	// A live object without a spec was written for its metadata, and one of another version may be laid out otherwise.
	if before.IsSet() && u.Live.GVK == u.GVK {
		c.walk(diag.At("spec"), u.kind.spec, before, after, false)
	}
	return c.changes
}

type comparison struct {
	Update
	changes []Change
}

func (c *comparison) compare(path diag.Path, before, after *tree.Node, refused bool) {
	if c.differs(path, before, after) {
		c.changes = append(c.changes, Change{Path: path, Before: before, After: after, Refused: refused})
	}
}

// walk compares the field that has the schema s. Inherited is set inside an immutable field,
// where the webhook goes by each inner field's own mark.
func (c *comparison) walk(path diag.Path, s, before, after *tree.Node, inherited bool) {
	if !before.IsSet() && !after.IsSet() {
		return
	}
	before, after = orDefault(before, s), orDefault(after, s)
	described := isImmutable(s.Get("description").Str())
	refused := c.webhookCompares(path, described)
	immutable := described || inherited || refused
	isObject := s.Get("properties") != nil && !isSingleValue(s)
	isObjectList := s.Get("items", "properties") != nil && !isSingleValue(s.Get("items"))
	switch bothSet := before.IsSet() && after.IsSet(); {
	case isObject && (bothSet || !immutable):
		for _, property := range s.Get("properties").Fields() {
			c.walk(path.Key(property.Key), &property, before.Get(property.Key), after.Get(property.Key), immutable)
		}
	case isObjectList && bothSet:
		if entriesDiffer(s.Get("items"), before, after, immutable) {
			c.compare(path, before, after, false)
		}
	case immutable:
		c.compare(path, before, after, refused)
	}
}

func (c *comparison) webhookCompares(path diag.Path, described bool) bool {
	field := strings.TrimPrefix(path.String(), "spec.")
	if listed, special := listedFields[c.Kind]; special {
		return slices.Contains(listed, field)
	}
	return c.kind.labelled && (described || field == "location" && slices.Contains(locationKinds, c.Kind))
}

func orDefault(value, s *tree.Node) *tree.Node {
	if value.IsSet() {
		return value
	}
	return s.Get("default")
}

// isSingleValue recognises an object that stands for one value: a reference, or text that may come from a Secret.
func isSingleValue(s *tree.Node) bool {
	return isReference(s) || s.Get("properties", "valueFrom") != nil
}

// entriesDiffer reports whether two lists of objects, which the webhook does not look into, differ in
// something immutable. Their order plays no part, nor does a field that only the earlier entry has.
func entriesDiffer(s, before, after *tree.Node, immutable bool) bool {
	if len(before.Items()) != len(after.Items()) {
		return immutable
	}
	for i, entry := range after.Items() {
		keeps := func(earlier tree.Node) bool { return !valuesDiffer(s, &earlier, &entry, immutable) }
		if !keeps(before.Children[i]) && (len(before.Children) > maxReordered || !slices.ContainsFunc(before.Items(), keeps)) {
			return true
		}
	}
	return false
}

// maxReordered is the longest list in which an entry is looked for at other positions.
const maxReordered = 200

func valuesDiffer(s, before, after *tree.Node, immutable bool) bool {
	immutable = immutable || isImmutable(s.Get("description").Str())
	switch {
	case !before.IsSet() || !after.IsSet():
		return false
	case s.Get("items", "properties") != nil:
		return entriesDiffer(s.Get("items"), before, after, immutable)
	case s.Get("properties") != nil:
		return slices.ContainsFunc(after.Fields(), func(field tree.Node) bool {
			return valuesDiffer(s.Get("properties", field.Key), before.Get(field.Key), &field, immutable)
		})
	default:
		return immutable && !reflect.DeepEqual(before.Plain(), after.Plain())
	}
}
