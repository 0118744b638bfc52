package workload

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// Reference is an object without which the server refuses a Pod.
type Reference struct {
	known.ID
	Path diag.Path
}

// References returns the ServiceAccount and PriorityClass of a Pod in a namespace, less those that every cluster has.
func (p Pod) References(namespace string) (references []Reference) {
	if account := p.OwnAccount(); account.Str() != "" && namespace != "" {
		references = append(references, Reference{known.ID{GroupKind: known.ServiceAccount, Namespace: namespace, Name: account.Str()}, account.Path})
	}
	if class := p.Field("spec", "priorityClassName"); class.Str() != "" && !IsSystemPriority(class.Text) {
		references = append(references, Reference{known.ID{GroupKind: known.PriorityClass, Name: class.Text}, class.Path})
	}
	return references
}

// OwnAccount returns the field that names the Pod's ServiceAccount. It is empty for "default", which Kubernetes makes itself.
func (p Pod) OwnAccount() Part {
	account := p.Field("spec", "serviceAccountName")
	if account.Str() == "" {
		account = p.Field("spec", "serviceAccount")
	}
	if account.Str() == "default" {
		return Part{}
	}
	return account
}

// IsSystemPriority reports whether the name is that of one of the two PriorityClasses that the server creates.
func IsSystemPriority(name string) bool {
	return name == "system-node-critical" || name == "system-cluster-critical"
}
