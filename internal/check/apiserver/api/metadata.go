package api

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// ServerWrittenFaults covers the metadata that a server wipes when it creates
// an object, unless the object comes by server-side apply.
func ServerWrittenFaults(request Request) []Fault {
	if !request.ServerSide {
		return nil
	}
	var faults []Fault
	refuse := func(key, message string) {
		faults = append(faults, Fault{Reason: Invalid, Finding: diag.Finding{
			Path:    diag.At("metadata", key),
			Message: message,
			Help:    "delete this field, which the server writes itself",
		}})
	}
	if request.Object.Get("metadata", "managedFields").Kind() == tree.List {
		refuse("managedFields", "server-side apply refuses an object that has managedFields")
	}
	if request.Object.Get("metadata", "uid").Str() != "" {
		refuse("uid", "server-side apply cannot create an object that has a uid")
	}
	if version := request.Object.Get("metadata", "resourceVersion").Str(); strings.Trim(version, "0123456789") != "" {
		refuse("resourceVersion", "resourceVersion is not a number")
	}
	return faults
}

// GeneratedName stands for the name that the server would make of a prefix. A fixed
// suffix keeps runs alike, and a missing prefix does not fail other checks.
func GeneratedName(prefix string) string {
	return cmp.Or(prefix[:min(len(prefix), names.MaxGeneratedNameLength)], "unnamed") + "xxxxx"
}

// KeepSystemFields does what the server's storage and rest.BeforeUpdate do to metadata,
// and supplies what a snapshot may leave out.
func KeepSystemFields(object, old metav1.Object, namespaced bool) {
	if !namespaced {
		old.SetNamespace("")
	} else if old.GetNamespace() == "" {
		old.SetNamespace(metav1.NamespaceDefault)
	}
	if old.GetUID() == "" {
		old.SetUID(object.GetUID())
	}
	if object.GetUID() == "" {
		object.SetUID(old.GetUID())
	}
	old.SetResourceVersion("1")
	object.SetResourceVersion("1")
	object.SetNamespace(old.GetNamespace())
	object.SetGeneration(old.GetGeneration())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetDeletionTimestamp(old.GetDeletionTimestamp())
	object.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
}
