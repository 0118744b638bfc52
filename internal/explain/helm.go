package explain

// helmMessages are Helm's errors that need words of their own.
func helmMessages() []Message {
	return []Message{
		{Phrases: []string{"nil pointer evaluating"}, Rules: []string{"helm-render"},
			Text: "A template reads a field of a value that is not set, as .Values.image.tag does when there is no image. " +
				"Correct the name, give the parent a default in values.yaml, or write (.Values.image).tag."},
		{
			Phrases: []string{`no template "*" associated with template`},
			Rules:   []string{"helm-render"},
			Text: "A template includes one that no file of the chart defines. The name is misspelt, as after a " +
				"chart is renamed, or it belongs to a dependency that is missing, switched off or of another " +
				"version.",
		},
		{
			Phrases: []string{"can't evaluate field"},
			Rules:   []string{"helm-render"},
			Text: "A template reads a field of something that has none. Within range and with, the dot is the item, " +
				"so write $.Values. Otherwise the value is a string or a list where the chart expects a map.",
		},
		{
			Phrases: []string{
				"wrong type for value",
				"range can't iterate over",
				"incompatible types for comparison",
				"invalid value; expected",
				"index of untyped nil",
				"len of nil pointer",
			},
			Rules: []string{"helm-render"},
			Text: "A value is unset, or has another type than the template expects. The text has the template's " +
				"line, and the expression between < and >. Compare your value with the chart's values.yaml, and " +
				"quote a number that is meant as text.",
		},
		{
			Phrases: []string{"parse error at (", `parse error in "`},
			Rules:   []string{"helm-render"},
			Text: "A template is not valid Go template syntax. \"unexpected EOF\" is an if, range, with or define " +
				"without its end; \"unclosed action\" lacks its }}; \"function not defined\" is a typo, or a {{ that " +
				"was meant for another program; \"bad character\" is a key with a dash, which needs index.",
		},
		{
			Phrases: []string{"execution error at ("},
			Rules:   []string{"helm-render"},
			Text: "The chart itself refuses these values, with required or fail. The words after the place are its " +
				"author's, and say which value to set.",
		},
		{
			Phrases: []string{"yaml parse error on"},
			Rules:   []string{"helm-render"},
			Text: "What a template printed is not YAML. The line counts in the output, not in the template. The " +
				"usual causes are a wrong indent or nindent, a {{- that eats a line break, and a value that needs " +
				"quote. helm template --debug shows the output.",
		},
		{
			Phrases: []string{"don't meet the specifications of the schema"},
			Rules:   []string{"helm-render"},
			Text: "The values do not fit the chart's values.schema.json. The text lists each key. After a new major " +
				"version, see the chart's notes for keys that were renamed.",
		},
		{
			Phrases: []string{
				"cannot overwrite table with non table",
				"destination for * is a table",
				"skipped value for",
			},
			Text: "A value is a map on one side and a list or a scalar on the other, so Helm ignores one of the " +
				"two. Give it the shape that the chart's values.yaml has.",
			Unseen: "Helm only warns of it, and goes on.",
		},
		{
			Phrases: []string{"is out of sync with the dependencies file"},
			Text: "Chart.yaml's dependencies have changed since Chart.lock was written. Run helm dependency update, " +
				"and commit the lock.",
			Unseen: "Whether the lock is read depends on how the applier fetches dependencies.",
		},
		{
			Phrases: []string{
				"no longer available in this kubernetes",
				"unable to build kubernetes objects from current release manifest",
			},
			Text: "The release that Helm has stored names an API version that the cluster no longer serves, so Helm " +
				"cannot compare with it. Rewrite the stored release with the mapkubeapis plugin, and upgrade " +
				"again.",
			Unseen: "It does not read Helm's stored releases.",
		},
		{
			Phrases: []string{
				"failed pre-install",
				"failed post-install",
				"pre-upgrade hooks failed",
				"post-upgrade hooks failed",
				"backofflimitexceeded",
			},
			General: true,
			Text: "A hook of the chart, usually a Job, failed or did not finish. Read the logs of its Pod before " +
				"Helm deletes it.",
			Unseen: notInManifests,
		},
		{
			Phrases: []string{"error calling ", `executing "*" at <`, "render error in"},
			General: true,
			Rules:   []string{"helm-render"},
			Text: "A template fails with these values. The last file and line in the text are the place, and the " +
				"words after the last colon are the cause.",
		},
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
		{
			Phrases: []string{
				"authentication required",
				"repository not accessible",
				"permission denied (publickey)",
				"knownhosts: key",
			},
			Text: "The applier cannot log in to the source, or does not know its host key. Check the URL and the " +
				"Secret with the credentials. For Argo CD, that Secret's url must be the Application's, or a " +
				"prefix of it.",
			Unseen: notInManifests,
		},
		{
			Phrases: []string{"unable to resolve '*' to a commit sha", "couldn't find remote ref"},
			Text:    "The source has no branch or tag of this name. Correct targetRevision or ref, or push it.",
			Unseen:  "It checks the files as they are in the checkout, whatever revision a sync names.",
		},
		{
			Phrases: []string{
				"unable to find destination server",
				"there are no clusters with this name",
				`cluster "*" not found`,
			},
			Text: "Argo CD has no cluster with the Application's destination. The name or the server must be " +
				"exactly that of a cluster Secret.",
			Unseen: "A cluster may be registered outside the repository.",
		},
		{
			Phrases: []string{"manifest generation error", "failed to generate manifest"},
			General: true,
			Rules:   []string{"invalid-application", "kustomize-build", "helm-render"},
			Text: "Argo CD could not make the manifests of a source. The words after these are the cause. " +
				"\"(cached)\" means that it has not tried again since: after a repair, run argocd app get " +
				"--hard-refresh.",
		},
		{Phrases: []string{"references project", "referencing project"},
			Text:   "The Application's AppProject is not in Argo CD's namespace. Correct spec.project, or apply the project first.",
			Unseen: "A project may be made outside the repository, so its absence there proves nothing."},
	}
}

// helmAndArgoSymptoms are words of their errors that point to one rule.
func helmAndArgoSymptoms() map[string][]string {
	return map[string][]string{
		"helm-render": {
			"chart requires kubeversion", "invalid release name", "library charts are not installable",
			"cannot load values.yaml", "chart.metadata.", "chart.yaml file is missing", `error: function "`, `error: chart "`,
			"no chart version found for", "no chart name found",
		},
		"jsonnet-render":     {"failed to evaluate jsonnet", "failed to unmarshal generated json"},
		"forced-server-side": {"--force cannot be used with --server-side"},
		"excluded-resource":  {"excludedresourcewarning", "is excluded in the settings"},
		"too-large":          {`secret "sh.helm.release.`},
		"invalid-application": {
			"multiple application sources defined", "spec.source.repourl and either", "targetrevision is required", "can't have both name and server",
			"app path is absolute", "resolved to outside repository root", "already in kustomization file", "same `ref` key", "illegal filepath in symlink",
			"helm version '", "--without-selector flag must be specified",
			"only single objects are allowed in json files",
		},
		"invalid-application-set": {
			"failed to execute go template", "failed to parse template", "contains applications with duplicate name", "error parsing value as string",
			"invalid templatepatch", "is already owned by another applicationset",
			"found duplicate key", "matrix support only two", "not unique by the given mergekeys",
		},
		"project-forbids":     {"is not permitted in project", "do not match any of the allowed destinations", "are not permitted in project"},
		"missing-path":        {"app path does not exist", "app path is not a directory", "app path outside root"},
		"no-namespace":        {"an empty namespace may not be set"},
		"duplicate-object":    {"times among application resources", "repeatedresourcewarning"},
		"management-conflict": {"sharedresourcewarning", "is part of applications"},
		"unknown-kind":        {"the kubernetes api could not find"},
		"unserved-kind":       {"is installed on the destination cluster. version"},
		"malformed-object": {
			"object 'kind' is missing", "apiversion not set", `api version "" isn't supported`,
			"kind not set",
		},
		"non-string-metadata": {"contains non-string value in the map", "contains non-string key in the map"},
		"missing-name":        {"resource name may not be empty", "cannot use generate name with apply"},
	}
}
