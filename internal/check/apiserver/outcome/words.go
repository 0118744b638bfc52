package outcome

import (
	"cmp"
	"fmt"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/merge"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/managed"
	"github.com/knvet/knvet/internal/read/tree"
)

func patchHelp(live api.Live) string {
	return cmp.Or(live.ServerSideHelp, "apply this object server-side") + "; or replace the live object once, with kubectl replace --save-config"
}

// PatchFault explains a client-side patch that fails.
func PatchFault(err *merge.PatchError, live api.Live) api.Fault {
	if err.List == nil {
		// The error is left out, since it quotes whole entries, values and all.
		return api.Fault{Reason: api.Immutable, Finding: diag.Finding{
			Message: "client-side apply cannot make a patch from the manifest that was applied last to this one",
			Help:    patchHelp(live),
		}}
	}
	return api.Fault{Reason: api.Immutable, Finding: diag.Finding{
		Path: err.List,
		Message: fmt.Sprintf("the server refuses the patch that client-side apply makes of %s: it tells the entries apart by %s alone, and two have %s",
			api.NameOf(err.List), err.Key, api.Quote(err.Value)),
		Help: patchHelp(live),
	}}
}

// lostFault also returns what the fault is about, so that there is one for each.
func (c *comparison) lostFault(at diag.Path, wanted, got *tree.Node) (fault api.Fault, subject string) {
	fault = api.Fault{Reason: api.Ineffective, Finding: diag.Finding{
		Path: at,
		Help: "the server ignores this change to an existing object: restore the live value, or make the change there",
	}}
	switch name := api.NameOf(at); {
	case got == nil && wanted.Kind() == tree.Map && at[len(at)-1].InList:
		fault.Message = fmt.Sprintf("%s (%s) would be missing from the live object", name, describeEntry(wanted))
	case got == nil:
		fault.Message = name + " would be missing from the live object"
	case api.IsScalar(got) && api.IsScalar(wanted) && !api.HidesValue(c.Request, at):
		fault.Message = fmt.Sprintf("%s would be %s in the live object, not %s", name, api.Show(got), api.Show(wanted))
	default:
		fault.Message = name + " would not be as written in the live object"
	}
	if list, key := merge.KeyAround(c.Rules, c.Object, at); key != "" && !c.ServerSide {
		return c.blameMergeKey(fault, list, key), list.String()
	}
	if api.NameOf(at) == "serviceAccount" {
		fault.Help = "write serviceAccountName, which the live object has and which outranks it"
	}
	return fault, at.String()
}

func (c *comparison) blameMergeKey(fault api.Fault, list diag.Path, key string) api.Fault {
	fault.Message += fmt.Sprintf(": client-side apply tells the entries of %s apart by %s alone", api.NameOf(list), key)
	fault.Help = patchHelp(c.Live)
	return fault
}

// describeEntry names a list entry by the fields that tell it from others.
func describeEntry(entry *tree.Node) string {
	var parts []string
	for _, key := range []string{"name", "containerPort", "port", "protocol", "ip", "topologyKey", "whenUnsatisfiable", "mountPath"} {
		if value := entry.Get(key); api.IsScalar(value) {
			parts = append(parts, key+" "+api.Show(value))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "an entry")
}

// keptFault explains a value at a path of the stored object.
func (c *comparison) keptFault(path fieldpath.Path, stored diag.Path, value *tree.Node) api.Fault {
	at, written := managed.Find(c.Object, path)
	name := api.NameOf(stored)
	fault := api.Fault{Reason: api.Ineffective, Finding: diag.Finding{
		Path: at, Help: "delete it from the live object with kubectl edit",
	}}
	fault.Message = name + " is no longer in the manifest, but the live object would keep it"
	if api.IsScalar(value) && !api.HidesValue(c.Request, stored) {
		fault.Message += " as " + api.Show(value)
	}
	if _, byDefault := managed.Find(c.fresh, path); api.IsScalar(byDefault) {
		fault.Help = fmt.Sprintf("write %s: %s, which is the default", name, byDefault.Text)
	}
	switch list, key := merge.KeyAround(c.Rules, c.stored, stored); {
	case api.IsSecret(c.Request) && stored[0].Key == "data":
		fault.Path = diag.At("stringData")
		fault.Message = fmt.Sprintf("the key %s is no longer in stringData, but it would stay in the Secret, with its value", api.Quote(name))
		fault.Help = "delete the key from the live Secret with kubectl edit; a key that is written under data leaves by itself"
	case name == "serviceAccountName" || name == "serviceAccount":
		fault.Message += ": the server copies it between serviceAccountName and the deprecated serviceAccount"
		fault.Help = "write serviceAccountName: default"
	case c.GVK.GroupKind() == known.Namespace && stored[0].Key == "spec":
		fault.Help = "an update cannot change them: only the Namespace's finalize subresource can"
	case name == "clusterIP":
		fault.Help = "a headless Service cannot gain an address: delete and recreate it, or restore clusterIP: None"
	case key != "" && !c.ServerSide:
		if isEntry := stored[len(stored)-1].InList; isEntry && written != nil {
			fault.Message = fmt.Sprintf("the live object would have only one entry with %s", describeEntry(value))
		} else if isEntry {
			fault.Message = fmt.Sprintf("the entry with %s is no longer in the manifest, but the live object would keep it", describeEntry(value))
		}
		return c.blameMergeKey(fault, list, key)
	}
	return fault
}
