package configconnector

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// projectlessKinds have no projectRef and ignore the annotation too: another reference places them.
var projectlessKinds = []string{
	"AccessContextManagerAccessLevel", "AccessContextManagerAccessPolicy", "AccessContextManagerServicePerimeter",
	"AccessContextManagerServicePerimeterResource", "AlloyDBInstance", "AlloyDBUser", "ComputeNetworkPeering", "Folder",
	"IAMServiceAccountKey", "KMSCryptoKey", "LoggingLogSink", "Project", "ResourceManagerLien", "ResourceManagerPolicy",
	"SecretManagerSecretVersion", "ServiceDirectoryEndpoint", "ServiceDirectoryService", "StorageBucketAccessControl",
	"StorageDefaultObjectAccessControl", "StorageNotification",
}

// ProjectChange is an annotation that names another project than the resource is in.
type ProjectChange struct {
	// Before is empty if the object has no such annotation, and After if it no longer has.
	Before, After string
	// Refused is set if the webhook is known to refuse it.
	Refused bool
}

// AtProject leads to the annotation.
var AtProject = diag.AtAnnotations.Key(ProjectID)

// ProjectChange returns false if the project stays as it is.
func (u Update) ProjectChange() (ProjectChange, bool) {
	if slices.Contains(projectlessKinds, u.Kind) || slices.Contains(iamKinds, u.Kind) || needsParentRef(u.kind.spec) {
		return ProjectChange{}, false
	}
	before, after := u.Live.Annotations.Get(ProjectID), u.Annotations.Get(ProjectID)
	change := ProjectChange{Before: before.Str(), After: after.Str(), Refused: u.kind.labelled && listedFields[u.Kind] == nil}
	hasRef := u.kind.spec.Get("properties", "projectRef") != nil
	switch {
	case !after.IsSet() && (hasRef || u.kind.spec == nil):
		// That is how an object moves on to projectRef.
		return change, false
	case !before.IsSet() && after.IsSet() && u.sync.FromBase(u.Live):
		change.Before, change.Refused = u.defaultProject(), false
		return change, !hasRef && change.Before != "" && change.Before != change.After && u.isKnown(AtProject)
	case !before.IsSet() && !hasRef:
		// The webhook would have filled it in, so the snapshot has left it out.
		return change, false
	}
	return change, u.differs(AtProject, before, after)
}

// defaultProject returns what the webhook would write in a new object, or "" if the Namespace is not available.
func (u Update) defaultProject() string {
	id := target.NamespaceID(u.Namespace)
	namespace := u.sync.Live.Get(id)
	for _, declared := range u.sync.Cluster.Find(id) {
		namespace = cmp.Or(namespace, declared.By.LiveOf(declared.PlacedObject))
	}
	if namespace == nil {
		return ""
	}
	project, _ := namespace.Annotation(ProjectID)
	return cmp.Or(project, u.Namespace)
}
