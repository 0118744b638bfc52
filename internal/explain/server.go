package explain

// serverMessages are the API server's and kubectl's errors, which every applier passes on.
func serverMessages() []Message {
	return []Message{
		{
			Phrases: []string{`namespaces "*" not found`},
			Rules:   []string{"missing-namespace"},
			Text: "The object's namespace does not exist yet. Declare the Namespace in the same sync, or in one " +
				"that comes first.\n\n" +
				"Flux's targetNamespace creates none, though a HelmRelease has install.createNamespace. For Argo " +
				"CD add CreateNamespace=true to syncOptions, and for Helm pass --create-namespace.",
			Unseen: "Without a snapshot, a namespace that nothing declares may well exist.",
		},
		{
			Phrases: []string{"because it is being terminated"},
			Text: "The namespace is being deleted, and takes no new objects until it is gone. If that lasts, its " +
				"conditions name the finalizer or the unavailable API that holds it.",
			Unseen: notInManifests,
		},
		{
			Phrases: []string{"denied the request"},
			General: true,
			Text: "An admission webhook refused the object. The name in quotes says whose it is, and the words " +
				"after the colon are its reason. That is a policy of the cluster, or an operator's own check of " +
				"its kind or of an Ingress.\n\n" +
				"Change the object as the reason says. kubectl apply --dry-run=server asks the webhook again, and " +
				"stores nothing.",
			Unseen: "It calls no webhook. It does evaluate the policies and constraints that the repository or a " +
				"snapshot holds.",
		},
		{
			Phrases: []string{"does not contain declared merge key"},
			Rules:   []string{"invalid-value"},
			Text: "An entry of a list lacks the field by which that list is merged: name for containers, env and " +
				"volumes, containerPort or port for ports, mountPath for volumeMounts. The text ends with the " +
				"field. Often a dash too many has cut one entry in two.\n\n" +
				"Add the field. If the faulty entry is in the manifest that was applied last, replace the live " +
				"object once.",
		},
		{
			Phrases: []string{
				"associative list with keys has an element that omits",
				"associative list with keys may not have",
			},
			Rules: []string{"invalid-value"},
			Text: "Server-side apply tells the entries of this list apart by a key, such as name or port, and one " +
				"entry lacks it or is empty. Often a dash too many has cut one entry in two.",
		},
		{
			Phrases: []string{"must appear in spec.versions"},
			Rules:   []string{"refused-update"},
			Text: "The new CRD drops a version in which the cluster may still store objects. Go through a release " +
				"that has both versions, rewrite every object, and take the old version out of " +
				"status.storedVersions. Going back to an older CRD fails in the same way.",
		},
		{
			Phrases: []string{"does not match template `labels`", "selector does not match template"},
			Rules:   []string{"invalid-value"},
			Text: "The workload's spec.selector must match the labels of its Pod template. Correct the labels; the " +
				"selector of a live workload cannot change.",
		},
		{
			Phrases: []string{"apply failed with * conflict", `conflict with "*" using`},
			Text: "Server-side apply sets a field that another manager owns, with another value. Leave the field " +
				"out of the manifest if that manager should keep it, as with replicas under an autoscaler. " +
				"Otherwise take it with --force-conflicts.",
			Unseen: "Without --force-conflicts, the outcome depends on who last wrote the live field.",
		},
		{
			Phrases: []string{
				"the object has been modified; please apply",
				"resourceversion should not be set on objects to be created",
				"must be specified for an update",
			},
			Rules: []string{"server-written-field"},
			Text: "The request carried a resourceVersion that is not the live object's, or lacked one that it " +
				"needs. If that passes, two writers met. If it stays, the manifest or its last-applied annotation " +
				"was exported from a cluster: delete metadata.resourceVersion, uid and managedFields.",
			Unseen: "It reports these fields only for an applier that always refuses them.",
		},
		{
			Phrases: []string{"illegal base64 data"},
			Rules:   []string{"wrong-type"},
			Text: "A value under a Secret's data, or a caBundle, is not base64. Encode it without line breaks, or " +
				"put plain text under stringData. A variable that was not substituted looks the same.",
		},
		{
			Phrases: []string{"quantities must match the regular expression", "unable to parse quantity's suffix"},
			Rules:   []string{"wrong-type"},
			Text: "A request, a limit or a size is no quantity. Write 500m, 2, 512Mi or 1Gi: case matters, and " +
				"there is no B.",
		},
		{
			Phrases: []string{"invalid object to validate", "cannot unmarshal array into go value of type unstructured"},
			Rules:   []string{"malformed-object"},
			Text: "A document is a list or plain text, and no object. Remove the dash before apiVersion, and " +
				"separate objects with ---; or keep the file out of what is applied.",
		},
		{
			Phrases: []string{`kustomization.yaml": error validating data`},
			Rules:   []string{"unrendered-kustomization"},
			Text:    "kubectl apply -f reads the kustomization as a manifest. Use kubectl apply -k.",
		},
		{
			Phrases: []string{"only dynamically provisioned pvc can be resized", "field can not be less than"},
			Rules:   []string{"refused-update"},
			Text: "A claim can only grow, and only if its StorageClass has allowVolumeExpansion. Restore the size, " +
				"or move the data to a new claim.",
		},
		{
			Phrases: []string{"does not support dry run"},
			Text: "Flux tries each object in a dry run first, and the server refuses that while a webhook that " +
				"matches it declares side effects. Set sideEffects: None or NoneOnDryRun in the webhook's " +
				"configuration, as newer releases of its operator do.",
			Unseen: "It calls no webhook.",
		},
		{
			Phrases: []string{"conversion webhook for"},
			Text: "The server must convert this kind between versions, and the operator that does so cannot be " +
				"reached or fails. Look at the Service that the CRD's spec.conversion names, and at its caBundle.",
			Unseen: notInManifests,
		},
		{
			Phrases: []string{"the server could not find the requested resource"},
			General: true,
			Rules:   []string{"unknown-kind", "unserved-kind"},
			Text: "The cluster does not serve this kind at this version. Its CRD is not installed yet, or the " +
				"version has been removed.",
		},
		{
			Phrases: []string{
				"unable to retrieve the complete list of server apis",
				"the server is currently unable to handle the request",
			},
			Text: "An aggregated API, often the metrics server's, is registered and does not answer. kubectl get " +
				"apiservices shows which. Repair it, or delete the leftover APIService.",
			Unseen: notInManifests,
		},
		{
			Phrases: []string{"imagepullbackoff", "errimagepull"},
			Text: "A node cannot pull the image: the name or the tag does not exist, or the registry wants a login " +
				"that the Pod lacks.",
			Unseen: "It asks no registry for images.",
		},
		{
			Phrases: []string{
				"context deadline exceeded",
				"timed out waiting for the condition",
				"exceeded its progress deadline",
				"timeout waiting for",
			},
			General: true,
			Text: "The applier waited, and something did not answer or become ready in time. The cause is not in " +
				"this text: read the events of the objects that are not ready, and the logs of a hook's Job.",
			Unseen: notInManifests,
		},
	}
}
