package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// immutableHelp offers to delete or rename an object only where that loses no data.
func immutableHelp(request Request) string {
	const restore = "restore the live value; "
	if request.Definition != nil {
		return restore + "to change it, create a second object under a new name, and move to that before you remove this one, since its controller may delete what it manages"
	}
	switch request.GVK.Kind {
	case known.CRD.Kind:
		return restore + "deleting the CRD would delete all its objects, so to change this, define a new kind beside it and copy them over"
	case known.Namespace.Kind:
		return restore + "deleting the Namespace would delete all that is in it"
	case "PersistentVolumeClaim":
		return restore + "to change it, add a second claim and copy the data over, by a VolumeSnapshot or a Job that mounts both, and only then remove this one"
	case "PersistentVolume":
		return restore + "to change it, add a second volume and copy the data over, since removing this one may delete its disk"
	case "StatefulSet":
		return restore + "or delete the StatefulSet with --cascade=orphan, which keeps its pods and claims, and apply again"
	default:
		return restore + "or, to change it, delete and recreate the object, or give it a new name"
	}
}

// droppedStoredVersions returns the versions in which a live CRD's objects may be stored, and which the update no longer lists.
func droppedStoredVersions(request Request, live, updated *tree.Node) (dropped []string) {
	if request.GVK.GroupKind() != known.CRD {
		return nil
	}
	for _, stored := range live.Get("status", "storedVersions").Items() {
		if !slices.ContainsFunc(updated.Get("spec", "versions").Items(), func(version tree.Node) bool { return version.Get("name").Str() == stored.Text }) {
			dropped = append(dropped, stored.Text)
		}
	}
	return dropped
}

var atVersions = diag.At("spec", "versions")

func storedVersionsFault(dropped []string) Fault {
	versions := strings.Join(dropped, " and ")
	return Fault{Finding: diag.Finding{
		Path:    atVersions,
		Message: fmt.Sprintf("spec.versions drops %s, which the live CRD lists in status.storedVersions", versions),
		Help: fmt.Sprintf("keep %s for now, with served: false if you like; write each object again so that it is stored at the new version, "+
			"take %[1]s out of status.storedVersions with kubectl patch --subresource=status, and then remove it here", versions),
	}}
}
