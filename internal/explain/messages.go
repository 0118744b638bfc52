package explain

import "slices"

// Message is an error that is known by its words.
type Message struct {
	// Phrases identify it in pasted text. The first is its title. A * stands for one word, such as a name.
	Phrases []string
	Text    string
	// General is set if the phrases only wrap a cause, so that any more exact answer goes first.
	General bool
	// Rules catch it.
	Rules []string
	// Unseen describes the cases that no rule catches.
	Unseen string
}

// Messages returns the errors that need words of their own.
func Messages() []Message {
	const adoption = `kpt live apply writes its inventory's id in the annotation config.k8s.io/owning-inventory of each live object, and by default touches no object that lacks this id. `
	const adoptionHelp = "\n\nTo take over an object that has no owner, apply once with --inventory-policy=adopt. " +
		"To take it from another inventory, remove it from that package first, or use force-adopt. Writing the annotation in the manifest does not help, as only the live one counts."
	// Of several general messages the first counts, so that of Argo CD, which wraps the others, comes last.
	tools := slices.Concat(helmMessages(), fluxMessages(), kustomizeMessages(), serverMessages(), argoMessages())
	return slices.Concat(tools, []Message{
		{Phrases: []string{"can't adopt an object without the annotation"}, Rules: []string{"cannot-adopt"},
			Text: adoption + "This object exists and has no owner: kubectl, Helm or a controller made it. Newer releases of kpt say \"inventory policy prevented actuation\"." + adoptionHelp},
		{Phrases: []string{"inventory policy prevented actuation"}, Rules: []string{"cannot-adopt", "cannot-prune", "management-conflict"},
			Text: adoption + "Status Empty means that the object has no owner, and NoMatch that it has another. kpt skips it and still exits 0." + adoptionHelp},
		{Phrases: []string{".rules accessor error"}, Rules: []string{"knative-empty-role"},
			Text: "The Knative operator copies the rules of each live aggregated ClusterRole, and fails if they are null. " +
				"They are null whenever no other ClusterRole matches the selectors, as when an uninstall leaves the aggregated role behind.\n\n" +
				"Delete the leftover ClusterRole so that the operator creates it again, or create a ClusterRole that its selectors match. " +
				"Adding rules: [] to the manifest changes nothing, since the server stores that as null too."},
		{Phrases: []string{"field not declared in schema"}, Rules: []string{"unknown-field", "refused-version-move"},
			Text: "Server-side apply met a field that the schema of the kind does not have. The path before these words names it.\n\n" +
				"It can also mean that the client's schema is older than the cluster's. Argo CD, for one, compares objects by a schema built into it, " +
				"and fails so on a field that a newer Kubernetes has added, often under status. If the field is not in your manifest, " +
				"or knvet passes it for your kubernetes-version, upgrade the client or turn on its server-side diff.",
			Unseen: "It does not know a client's own schema."},
		{Phrases: []string{"cannot make changes to immutable field", "annotation cnrm.cloud.google.com/state-into-spec is immutable"}, Rules: []string{"immutable-cloud-field"},
			Text: "Config Connector cannot make this change to a cloud resource that exists. The words after these name the fields. " +
				"Setting such a field for the first time is a change too, and so is removing it.\n\n" +
				"Restore the value. For a resource that differs, declare a new object under another name and move the data. " +
				"Deleting the old object deletes its cloud resource, unless it has the annotation cnrm.cloud.google.com/deletion-policy: abandon.",
			Unseen: "It misses an immutable field whose description in the CRD does not say so, as with most references."},
		{Phrases: []string{"cannot make changes to container annotation", "cannot add/change container annotation"}, Rules: []string{"changed-cloud-project"},
			Text: "The annotation project-id, folder-id or organization-id of a Config Connector object has changed, and a cloud resource cannot move so. " +
				"If the manifest never had it, the live object got it from its Namespace when it was created.\n\n" +
				"Restore the live object's value. For a resource in the other project, declare a new object under another name.",
			Unseen: "It compares only project-id."},
		{Phrases: []string{"dependencynotfound"}, Rules: []string{"missing-cloud-reference"},
			Text: "A field of a Config Connector object names another object, and the cluster has none of that kind, name and namespace. The object waits until there is one.\n\n" +
				"Correct the name, add the namespace if the target is in another, or declare the target. A cloud resource that no object stands for is named with external.",
			Unseen: "Without a snapshot it knows only of a target that the change removes."},
		{Phrases: []string{"dependencynotready"},
			Text: "A Config Connector object refers to one that exists and is not ready. That passes by itself once the target is. " +
				"If it stays, the fault is in the target: read its Ready condition.", Unseen: notInManifests},
		{Phrases: []string{"the order in patch list", "doesn't match $setelementorder list"}, Rules: []string{"refused-update"},
			Text: "Client-side apply tells the entries of a list apart by one field, such as a port's number or a variable's name. " +
				"Two entries here share it, now or in the manifest that was applied last, and the server cannot follow the patch.\n\n" +
				"Apply the object server-side, or replace the live object once with kubectl replace --save-config."},
		{Phrases: []string{"status unknown for quota"},
			Text: "Admission reads a ResourceQuota's status, and the quota's controller has not yet counted a resource that it limits. " +
				"That passes within seconds for a new quota, so apply again. If it lasts, see whether kube-controller-manager can list the resource.", Unseen: notInManifests},
		{Phrases: []string{"only exempt namespace can have the admission.gatekeeper.sh/ignore label"},
			Text: "Gatekeeper lets a Namespace have the label that exempts it only if Gatekeeper's own flags name that Namespace. " +
				"Add it with --exempt-namespace, or under Policy Controller to exemptableNamespaces; or drop the label and exclude the Namespace in Gatekeeper's Config.",
			Unseen: "It does not read Gatekeeper's flags."},
		{Phrases: []string{"failed calling webhook"}, Rules: []string{"self-blocking-webhook"},
			Text: "The server could not reach an admission webhook that fails closed, and so refused the request. " +
				"Look at the Pods and endpoints of the Service that the text names. If they are gone for good, delete the webhook's configuration.",
			Unseen: "It calls no webhook, and sees only one that would keep its own Pods from starting."},
		{Phrases: []string{"cannot build exporters"},
			Text: "Config Sync's OpenTelemetry collector is not allowed to send metrics, which is common under Workload Identity. " +
				"Give its ServiceAccount, default in config-management-monitoring, the right to write metrics, and restart the collector.", Unseen: notInManifests},
		{Phrases: []string{"server certificate verification failed"},
			Text: "The sync does not trust whoever signed the certificate of the source's server. " +
				"Store that CA's full chain under the key cert of a Secret in the sync's namespace, and name the Secret in caCertSecretRef.", Unseen: notInManifests},
		{Phrases: []string{"unable to retrieve pull secret"},
			Text: "On Google Distributed Cloud, Config Sync is being installed or upgraded from a private registry that is not set up for it. " +
				"Follow the platform's steps for updating with a private registry, and try again.", Unseen: notInManifests},
		{Phrases: []string{"permission 'gkehub.features.create' denied", "gkehub.features.create"},
			Text: "Whoever enables Config Sync for the fleet may not create fleet features. Give that account the GKE Hub Admin role on the project.", Unseen: notInManifests},
	})
}

// symptoms are words of other programs' errors that point to one rule. Those
// that a rule's documentation quotes need no place here.
func symptoms() map[string][]string {
	return map[string][]string{
		"unknown-field": {"unknown field", "found invalid field"},
		"wrong-type": {
			"cannot unmarshal", "invalid type for io.k8s", "unrecognized type: ", "must be of type ",
			"cannot convert int64 to string", "expected string, got", "expected numeric",
			"expected boolean, got", "expected list, got", "expected map, got",
		},
		"refused-update": {
			"field is immutable", "is immutable after creation", "may not change once set", "cannot change roleref",
			"updates to statefulset spec for fields other than", "pod updates may not change fields",
		},
		"repeated-entry":        {"duplicate entries for key"},
		"repeated-key":          {"already defined at line", "already set in map"},
		"unknown-kind":          {"no matches for kind", "unknown resource types"},
		"unserved-kind":         {"no matches for kind", "unknown resource type"},
		"too-large":             {"request is too large", "request entity too large", "metadata.annotations: too long"},
		"pod-security":          {"violates podsecurity", "would violate podsecurity"},
		"admission-policy":      {"validatingadmissionpolicy '", "' with binding '"},
		"gatekeeper-constraint": {`"validation.gatekeeper.sh" denied`, "validation.gatekeeper.sh denied"},
		"gatekeeper-template": {"rego_parse_error", "rego_type_error", "rego_unsafe_var_error",
			"rego_compile_error", "rego_recursion_error", "could not ingest rego", "invalid constrainttemplate"},
		"kyverno-policy":         {"validate.kyverno.svc", "was blocked due to the following policies"},
		"kyverno-policy-invalid": {"validate-policy.kyverno.svc"},
		"limit-range":            {"usage per container is", "usage per pod is", "usage per persistentvolumeclaim is"},
		"autopilot-refusal":      {"autogke-", "gke warden", "warden-validating.common-webhooks.networking.gke.io"},
		"external-dependency":    {"external dependency"},
		"dependency-cycle":       {"cyclic dependency"},
		"create-only-dependency": {"dependency apply actuation skipped"},
		"forbidden-kind": {"cannot list resource", "cannot watch resource", "cannot get resource",
			"cannot create resource", "cannot patch resource"},
		"missing-pod-reference": {"no priorityclass with name"},
		"invalid-kptfile":       {"not found in type v1."},
		"missing-inventory":     {"no resourcegroup object"},
		"several-inventories":   {"multiple inventory object templates"},
		"failing-setter":        {"invalid setter pattern for array node"},
		"unparsable-file": {
			"did not find expected", "mapping values are not allowed", "could not find expected",
			"found character that cannot start any token", "found a tab character", "error converting yaml to json",
		},
	}
}
