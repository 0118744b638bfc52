package apiserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/merge"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	// mostTried bounds the changes that are tried one by one, and mostNamed those that a message names.
	mostTried = 40
	mostNamed = 3
)

// comparison explains why the server refuses an update.
type comparison struct {
	Request
	kind      api.Kind
	live      Live
	old       *tree.Node
	merged    merge.Result
	after     api.Assessment
	undecoded []diag.Path
}

// change is a value that an update adds, alters or removes.
type change struct {
	path     diag.Path
	from, to *tree.Node
}

// refusedChanges returns the update's faults, less those that the manifest has by itself.
func (c *comparison) refusedChanges(ofManifest map[string]bool) (faults []Fault) {
	if !api.HasReason(c.after.Faults, Invalid) {
		return nil
	}
	ofSnapshot := refusedFields(c.kind.ValidateUpdate(c.Request, c.old, c.old).Faults)
	ofResult := refusedFields(c.faultsIfNew(c.merged.Object))
	// What a hand-written snapshot leaves out may well be there.
	incomplete := !c.live.Object.Get("metadata", "uid").IsSet() && api.HasReason(c.faultsIfNew(c.old), Invalid)
	content, said := api.MustTree(c.after.Content), map[string]bool{}
	for _, fault := range c.after.Faults {
		field := withoutIndexes(fault.Path)
		if fault.Reason != Invalid || ofManifest[field] || ofSnapshot[field] || incomplete && c.live.Object.At(fault.Path) == nil {
			continue
		}
		changes := changesAt(fault.Path, c.old.At(fault.Path), content.At(fault.Path))
		why := c.after.Errors[fault.Path.String()].Cause
		isTransition := !ofResult[field] || why == cause.Immutable || why == cause.ChangeForbidden
		refused := c.refusedAmong(fault, changes)
		switch dropped := droppedStoredVersions(c.Request, c.old, content); {
		case len(dropped) > 0 && fault.Path.HasPrefix(atVersions) && isTransition:
			fault = storedVersionsFault(dropped)
		case !isTransition && c.merged.Exact && len(c.undecoded) == 0:
			fault.Message = "once merged into the live object, " + fault.Message
			fault.Help = "the live object keeps fields that this applier did not set: remove the one in the way with kubectl edit"
		case !isTransition, len(refused) == 0 && (len(changes) > 0 || len(c.undecoded) > 0):
			continue
		case len(refused) == 0:
			fault.Message, fault.Help = "the live object cannot be changed so: "+fault.Message, "keep what the live object has, or make the change in steps"
		default:
			fault = c.immutableFault(fault, refused)
		}
		if fault.Reason, fault.Path, fault.Fix = Immutable, c.inManifest(fault.Path), nil; !said[fault.Path.String()] {
			said[fault.Path.String()], faults = true, append(faults, fault)
		}
	}
	return faults
}

func (c *comparison) faultsIfNew(object *tree.Node) []Fault {
	request := c.Request
	request.Object, request.ServerSide = object, false
	return c.kind.Create(request).Faults
}

// refusedAmong picks the changes that the fault is about, where the server names only
// the whole that holds them. It leaves out those that may not be changes at all.
func (c *comparison) refusedAmong(fault Fault, changes []change) []change {
	if len(changes) > 1 {
		alone := slices.DeleteFunc(slices.Clone(changes[:min(len(changes), mostTried)]), func(one change) bool {
			trial := c.old.Object()
			setAt(trial, one.path, one.to)
			return !refusedFields(c.kind.ValidateUpdate(c.Request, api.MustTree(trial), c.old).Faults)[withoutIndexes(fault.Path)]
		})
		if len(alone) > 0 {
			changes = alone
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(one change) bool {
		cascades := len(c.undecoded) > 0 && (c.Object.At(one.path) == nil ||
			slices.ContainsFunc(c.undecoded, func(lost diag.Path) bool { return lost.HasPrefix(one.path) }))
		withheld := !api.IsSecret(c.Request) && c.isSecretValue(one.path) && one.from.Str() == ""
		return cascades || withheld
	})
}

func changesAt(path diag.Path, from, to *tree.Node) (changes []change) {
	switch {
	case from.Kind() == tree.Map && to.Kind() == tree.Map:
		var index tree.Index
		for i := range to.Children {
			child := &to.Children[i]
			changes = append(changes, changesAt(path.Key(child.Key), index.Get(from, child.Key), child)...)
		}
		for i := range from.Children {
			if child := &from.Children[i]; index.Get(to, child.Key) == nil {
				changes = append(changes, changesAt(path.Key(child.Key), child, nil)...)
			}
		}
	case from.Kind() == tree.List && to.Kind() == tree.List && len(from.Children) == len(to.Children):
		for i := range to.Children {
			changes = append(changes, changesAt(path.Index(i), &from.Children[i], &to.Children[i])...)
		}
	case isBlank(from) && isBlank(to), api.IsScalar(from) && from.Kind() == to.Kind() && from.Text == to.Text:
	default:
		changes = []change{{path, from, to}}
	}
	return changes
}

func isBlank(n *tree.Node) bool { return !n.IsSet() || !api.IsScalar(n) && len(n.Children) == 0 }

func (c *comparison) immutableFault(fault Fault, changes []change) Fault {
	var parts []string
	for _, one := range changes[:min(len(changes), mostNamed)] {
		parts = append(parts, c.describe(one))
	}
	if len(changes) > mostNamed {
		parts = append(parts, fmt.Sprintf("%d more would change", len(changes)-mostNamed))
	}
	var reason string
	if err, found := c.after.Errors[fault.Path.String()]; found {
		reason, _, _ = strings.Cut(err.Detail, "\n")
	}
	switch reason = cause.PlainDetail(reason); {
	case reason == "" || reason == validation.FieldImmutableErrorMsg:
		reason = fault.Path.String() + " is immutable"
	case c.Definition != nil && c.isSecretValue(changes[0].path):
		// A rule's message may quote a value.
		reason = "a rule of its CRD forbids that"
	case c.Definition == nil && len(reason) > 2*api.LongestShown:
		reason = "only a few fields of " + fault.Path.String() + " may change"
	}
	return Fault{Finding: diag.Finding{
		Path:    changes[0].path,
		Help:    immutableHelp(c.Request),
		Message: strings.Join(parts, ", and ") + ", which the server refuses: " + reason,
	}}
}

func (c *comparison) describe(one change) string {
	name := one.path.String()
	switch {
	case c.isSecretValue(one.path):
		return name + " would change"
	case isBlank(one.from):
		return fmt.Sprintf("%s would change from unset to %s", name, showWhole(one.to))
	case isBlank(one.to):
		return fmt.Sprintf("%s would change from %s to unset", name, showWhole(one.from))
	}
	return fmt.Sprintf("%s would change from %s to %s", name, showWhole(one.from), showWhole(one.to))
}

// isSecretValue reports whether a path leads into a Secret's content, or to something that holds a Secret.
func (c *comparison) isSecretValue(path diag.Path) bool {
	if api.IsSecret(c.Request) {
		return !secret.IsPublic(path)
	}
	return slices.ContainsFunc([]*tree.Node{c.old, c.merged.Object}, func(root *tree.Node) bool {
		return secret.IsEmbedded(root, path) || secret.HoldsValues(root.At(path))
	})
}

// showWhole is show, but spells out a map or list.
func showWhole(n *tree.Node) string {
	if api.IsScalar(n) {
		return api.Show(n)
	}
	// A tree always encodes.
	text, _ := json.Marshal(n.Plain())
	if shown := fmt.Sprintf("%.*s", 2*api.LongestShown, text); len(shown) < len(text) {
		return shown + "..."
	}
	return string(text)
}

// inManifest leads from a field of the merged object, whose lists may have more entries, to the manifest's.
func (c *comparison) inManifest(path diag.Path) diag.Path {
	path = slices.Clone(path)
	written, merged := c.Object, c.merged.Object
	for i, step := range path {
		merged = merged.At(diag.Path{step})
		if name := merged.Get("name").Str(); step.InList && name != "" && written.At(diag.Path{step}).Get("name").Str() != name {
			path[i].Index = slices.IndexFunc(written.Items(), func(item tree.Node) bool { return item.Get("name").Str() == name })
			if path[i].Index < 0 {
				return path[:i]
			}
		}
		written = written.At(path[i : i+1])
	}
	return c.kind.WhereWritten(c.Request, path)
}
