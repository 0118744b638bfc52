package explain

// fluxMessages are those of kustomize-controller and helm-controller.
func fluxMessages() []Message {
	return []Message{
		{Phrases: []string{"variable not set (strict mode)"}, Rules: []string{"unset-variable"},
			Text: "An object has a ${VARIABLE} that the Kustomization's postBuild does not set. A parent's variables are not inherited.\n\n" +
				"Set it in substitute, or in a ConfigMap or Secret of substituteFrom, or give it a default: ${NAME:=value}. If the text is a script's own, write $${NAME}.",
			Unseen: "It cannot tell if an entry of substituteFrom is not in the repository."},
		{Phrases: []string{
			"variable substitution failed: missing closing brace", "variable substitution failed: bad substitution",
			"variable substitution failed: unable to parse", "var name is invalid", "envsubst error: yamltojson",
		}, Rules: []string{"failed-substitution"},
			Text: "Flux takes every ${...} in an object for a variable, and met one that it cannot read, a variable with a dash or a dot in its name, or a value that breaks the YAML.\n\n" +
				"Write $${ for a ${ that is meant as it is, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled."},
		{Phrases: []string{"substitute from 'configmap/", "substitute from 'secret/"}, Rules: []string{"own-variable-source"},
			Text: "An entry of substituteFrom names an object that the Kustomization's own namespace does not have.\n\n" +
				"Create it there in a sync that comes first, or mark the entry as optional.",
			Unseen: "An object that the repository lacks is taken to be on the cluster."},
		{Phrases: []string{"is sops encrypted, configuring decryption is required"}, Rules: []string{"unknown-field"},
			Text: "The Kustomization applies a Secret that SOPS has encrypted, and does not decrypt. Set spec.decryption in it, with provider: sops; a parent's is not inherited. " +
				"Keep the Secret's sops block, which holds the key to its values."},
		{Phrases: []string{"decryption failed for", "cannot get sops data key", "error getting data key"},
			Text: "Flux has no key for an object that SOPS has encrypted. Put the private key in the Secret that spec.decryption.secretRef names, " +
				"or run sops updatekeys on the file for a key that the cluster has.", Unseen: "It never decrypts."},
		{Phrases: []string{"kustomization path not found"}, Rules: []string{"missing-path", "kustomize-build"},
			Text: "The source's artifact lacks the Kustomization's spec.path. The path is misspelt, is not on the source's branch, or is left out by .sourceignore or the source's ignore."},
		{Phrases: []string{"failed to decode kubernetes yaml from"}, Rules: []string{"unparsable-file", "kustomize-build"},
			Text: "The Kustomization's path has no kustomization.yaml, so Flux takes every YAML file below it for a manifest, and this one is none.\n\n" +
				"Correct the file, name it in .sourceignore, or list the manifests in a kustomization.yaml."},
		{Phrases: []string{"kustomize build failed"}, General: true, Rules: []string{"kustomize-build"},
			Text: "The Kustomization's path does not build, with its patches and components. The words after the last colon are the cause. " +
				"Flux runs no Helm and no plugin in a build, and does not see the files that .sourceignore names."},
		{Phrases: []string{"namespace not specified"}, Rules: []string{"no-namespace"},
			Text: "A namespaced object has no namespace, and Flux has no default. Set it in the object, in its kustomization, or as the Kustomization's targetNamespace."},
		{Phrases: []string{
			"source artifact not found", "source is not ready", "invalid chart reference",
			"helmchart '*' is not ready",
			"index.yaml : 404",
			"failed to fetch helm repository index",
			"failed to checkout and determine revision",
		},
			Text:   "Flux has not fetched the source or the chart. flux get sources all gives the cause: usually the URL, the credentials, or a branch or version that does not exist.",
			Unseen: "knvet pull asks the server from your machine, with your logins."},
		{Phrases: []string{
			"retries exhausted", "failed to install after", "failed to upgrade after",
			"remediation failed", "uninstall: release not loaded", "exceeded maximum retries",
		},
			Text: "A HelmRelease has failed as often as its remediation allows, and Flux has stopped trying. Its Released condition has the error, which knvet explain takes too. " +
				"A change to the release starts it again, and so does flux reconcile helmrelease --reset.", Unseen: notInManifests},
		{Phrases: []string{"dependencies do not meet ready condition", "dependency '"}, Rules: []string{"sync-cycle", "undeclared-sync"},
			Text: "A Kustomization or HelmRelease waits for an entry of its dependsOn. That passes once the other is ready. " +
				"It stays if the other fails, if the name or namespace is wrong, or if the two wait for each other.",
			Unseen: "It does not know whether what was applied becomes healthy."},
		{Phrases: []string{"could not resolve configmap chart values reference", "could not resolve secret chart values reference"},
			Text:   "An entry of a HelmRelease's valuesFrom names an object or a key that its namespace does not have. Create it there, correct valuesKey, or mark the entry as optional.",
			Unseen: "An object that the repository lacks is taken to be on the cluster."},
		{Phrases: []string{"health check failed after"},
			Text: "Flux applied the objects, and some did not become ready within the Kustomization's timeout. The message lists them: read their events.", Unseen: notInManifests},
	}
}
