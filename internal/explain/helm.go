package explain

// helmMessages are Helm's errors that need words of their own.
func helmMessages() []Message {
	return []Message{
		{Phrases: []string{"nil pointer evaluating"}, Rules: []string{"helm-render"},
			Text: "A template reads a field of a value that is not set, as .Values.image.tag does when there is no image. " +
				"Correct the name, give the parent a default in values.yaml, or write (.Values.image).tag."},
		{Phrases: []string{"but missing in charts/ directory"}, Rules: []string{"helm-render"},
			Text:   "Chart.yaml lists a dependency that is not under charts/. Run helm dependency build first.",
			Unseen: "Flux, Argo CD and knvet fetch dependencies themselves, so only one that cannot be had is a finding."},
		{Phrases: []string{"exists and cannot be imported into the current release", "invalid ownership metadata"},
			Text: "The object is on the cluster, and another release or no release owns it. Take it out of one of the charts, " +
				"or adopt it with --take-ownership.", Unseen: "It takes the live object's labels and annotations to tell."},
		{Phrases: []string{"cannot re-use a name that is still in use", "cannot reuse a name that is still in use", "has no deployed releases"},
			Text: "helm install needs a name that no release has, and helm upgrade a release that was once deployed. " +
				"helm upgrade --install does whichever fits. Uninstall a release whose first install failed.", Unseen: notInManifests},
		{Phrases: []string{"another operation (install/upgrade/rollback) is in progress"},
			Text:   "An earlier helm was stopped, and left the release pending. Find its last good revision with helm history, and roll back to that.",
			Unseen: notInManifests},
	}
}

// argoMessages are Argo CD's errors that need words of their own.
func argoMessages() []Message {
	return []Message{
		{Phrases: []string{"could not find kustomize.config.k8s.io/kustomization"}, Rules: []string{"invalid-application"},
			Text: "The source has directory options, so Argo CD reads its kustomization.yaml as a manifest and does not build it. " +
				"Delete those options, or exclude the file."},
		{Phrases: []string{"must specify --enable-helm"}, Rules: []string{"invalid-application"},
			Text:   "The kustomization has helmCharts. Add --enable-helm to kustomize.buildOptions in argocd-cm.",
			Unseen: "That needs argocd-cm to be in the repository."},
		{Phrases: []string{`reason: namespaces "`, `create: failed to create: namespaces "`}, Rules: []string{"missing-namespace"},
			Text: "The namespace does not exist, and neither Argo CD nor Helm creates it by default. " +
				"Declare it, add CreateNamespace=true to the Application's syncOptions, or give helm --create-namespace.",
			Unseen: "Without a snapshot, a namespace that nothing declares may well exist."},
		{Phrases: []string{"references project", "referencing project"},
			Text:   "The Application's AppProject is not in Argo CD's namespace. Correct spec.project, or apply the project first.",
			Unseen: "A project may be made outside the repository, so its absence there proves nothing."},
	}
}

// helmAndArgoSymptoms are words of their errors that point to one rule.
func helmAndArgoSymptoms() map[string][]string {
	return map[string][]string{
		"helm-render": {
			"parse error at (", "execution error at (", "yaml parse error on", "error calling include", "error calling tpl", "wrong type for value",
			"don't meet the specifications of the schema", "chart requires kubeversion", "invalid release name", "library charts are not installable",
			"cannot load values.yaml", "chart.metadata.", "chart.yaml file is missing", "can't evaluate field", `error: function "`, `error: chart "`,
		},
		"too-large": {`secret "sh.helm.release.`},
		"invalid-application": {
			"multiple application sources defined", "spec.source.repourl and either", "targetrevision is required", "can't have both name and server",
			"app path is absolute", "resolved to outside repository root", "already in kustomization file", "same `ref` key", "illegal filepath in symlink",
			"only single objects are allowed in json files",
		},
		"invalid-application-set": {
			"failed to execute go template", "failed to parse template", "contains applications with duplicate name", "error parsing value as string",
			"found duplicate key", "matrix support only two", "not unique by the given mergekeys",
		},
		"project-forbids":     {"is not permitted in project", "do not match any of the allowed destinations", "are not permitted in project"},
		"missing-path":        {"app path does not exist", "app path is not a directory", "app path outside root"},
		"no-namespace":        {"an empty namespace may not be set"},
		"duplicate-object":    {"times among application resources", "repeatedresourcewarning"},
		"management-conflict": {"sharedresourcewarning", "is part of applications"},
		"unknown-kind":        {"the kubernetes api could not find"},
		"unserved-kind":       {"is installed on the destination cluster. version"},
		"malformed-object":    {"object 'kind' is missing", "apiversion not set", "kind not set"},
		"non-string-metadata": {"contains non-string value in the map", "contains non-string key in the map"},
		"missing-name":        {"resource name may not be empty", "cannot use generate name with apply"},
	}
}
