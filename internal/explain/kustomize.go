package explain

// kustomizeMessages are kustomize's errors, which Flux, Argo CD and Config Sync pass on.
func kustomizeMessages() []Message {
	return []Message{
		{
			Phrases: []string{
				"failed to find unique target for patch",
				"no matches for id ",
				"no resource matches strategic merge patch",
				"failed to find an object with",
			},
			Rules: []string{"kustomize-build"},
			Text: "A patch names an object that is not among the kustomization's resources, or that several match. " +
				"The group, version, kind, name and namespace must all be those of the object. A namespace that " +
				"the base sets, and the patch lacks, is the usual cause.\n\n" +
				"Correct the patch's header, or give its entry under patches a target.",
		},
		{
			Phrases: []string{"may not add resource with an already registered id"},
			Rules:   []string{"kustomize-build"},
			Text: "Two resources of the build have the same kind, name and namespace. Often two directories include " +
				"one base, or a patch is listed under resources.\n\n" +
				"Include the object once, or give each copy a namespace or a namePrefix. To change a base's " +
				"object, list the file under patches.",
		},
		{
			Phrases: []string{"evalsymlink failure on", "must build at directory: not a valid directory"},
			Rules:   []string{"kustomize-build"},
			Text: "An entry of a kustomization names a file or a directory that does not exist. The last path in " +
				"the text is the one. Paths start at the kustomization's own directory, case matters, and globs " +
				"do not work.\n\n" +
				"Correct the entry, or commit the file.",
		},
		{
			Phrases: []string{"unable to find one of 'kustomization.yaml'"},
			Rules:   []string{"kustomize-build"},
			Text: "A directory that is built, or that is listed under resources, has no kustomization. Add one " +
				"there, or list the directory's files one by one.",
		},
		{
			Phrases: []string{"is not in or below"},
			Rules:   []string{"kustomize-build", "outside-file"},
			Text: "A kustomization loads a file from outside its own directory, which kustomize refuses by default. " +
				"Move the file, or give its directory a kustomization and list that directory. Flux allows it; " +
				"for Argo CD, add --load-restrictor LoadRestrictionsNone to kustomize.buildOptions.",
		},
		{
			Phrases: []string{"go struct field kustomization.patches"},
			Rules:   []string{"kustomize-build"},
			Text:    "Since kustomize 5, an entry of patches is a map. Write - path: FILE in place of - FILE.",
		},
		{
			Phrases: []string{
				"invalid kustomization: json:", "build failed: json: unknown field", "kustomization.yaml is empty",
			},
			Rules: []string{"kustomize-build"},
			Text: "A kustomization is empty, or has a field that is misspelt, misplaced or of the wrong type. The " +
				"text names the field. A field may also be newer than the kustomize that the applier has built " +
				"in.",
		},
		{
			Phrases: []string{
				"operation does not apply",
				"doc is missing path",
				"doc is missing key",
				"unable to remove nonexistent key",
			},
			Rules: []string{"kustomize-build"},
			Text: "A JSON patch names a path that its target lacks. replace and remove need the field itself, and " +
				"add needs its parent. Within a key, write ~1 for a slash.\n\n" +
				"Add the parent first, or use a strategic merge patch, which creates what is missing.",
		},
		{
			Phrases: []string{"cannot merge or replace", "behavior must be merge or replace"},
			Rules:   []string{"kustomize-build"},
			Text: "A generator's behavior does not fit the bases. merge and replace need a ConfigMap or Secret of " +
				"the same name and namespace there, and create needs there to be none.",
		},
		{
			Phrases: []string{
				"unable to parse sm or json patch",
				"patch appears to be empty",
				"invalid patches from",
				"must specify a target for json patch",
			},
			Rules: []string{"kustomize-build"},
			Text: "A patch is neither an object with apiVersion, kind and metadata.name, nor a list of JSON " +
				"operations with a target in its entry. A file with only comments is no patch either.",
		},
		{
			Phrases: []string{
				"in replacement target",
				"in replacement source",
				"is missing for replacement source",
				"nothing selected by",
				"multiple matches for selector",
			},
			Rules: []string{"kustomize-build"},
			Text: "A replacement's source must select exactly one object, with the field. A target needs the field " +
				"too, unless it has options: {create: true}.",
		},
		{
			Phrases: []string{"missing metadata.name in object", "missing kind in object", "missing resource metadata"},
			Rules:   []string{"kustomize-build"},
			Text: "A file under resources has a document without a kind or a name. It may be a values file or a " +
				"patch, or have a stray ---. kustomize also refuses generateName without a name.",
		},
		{
			Phrases: []string{"cycle detected: candidate root"},
			Rules:   []string{"kustomize-build"},
			Text: "A kustomization includes a directory that holds it, or that includes it in turn. Put the base in " +
				"a directory beside the overlays.",
		},
		{
			Phrases: []string{"expected kind != ", "expected kind 'component'"},
			Rules:   []string{"kustomize-build"},
			Text:    "A Component is listed under resources, or a Kustomization under components. Move the entry.",
		},
		{
			Phrases: []string{
				"external plugins disabled",
				"failure in plugin configured via",
				"unable to find plugin root",
			},
			Text: "The build runs a plugin, such as KSOPS, which is not allowed, is not installed, or fails. Flux " +
				"runs none. Argo CD needs --enable-alpha-plugins and --enable-exec in kustomize.buildOptions, and " +
				"the program in its repo server.",
			Unseen: "It does not have the applier's plugins or their keys. With --enable-exec it runs those of this " +
				"machine.",
		},
		{
			Phrases: []string{"accumulating resources", "`kustomize build"},
			General: true,
			Rules:   []string{"kustomize-build"},
			Text: "The kustomization does not build. The text goes from the outermost directory inward, so its end " +
				"is the cause; \"must resolve to a file\" on the way is harmless.",
		},
	}
}
