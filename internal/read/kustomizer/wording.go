package kustomizer

import (
	"regexp"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/tree"
)

// wordings are for the failures whose cause is known.
var wordings = map[kustomize.Cause]struct{ problem, help string }{
	kustomize.Missing:           {"SUBJECT does not exist", "add it, or correct or delete this entry"},
	kustomize.Unreadable:        {"SUBJECT cannot be read as a file: WORDS", "correct this entry, or the file"},
	kustomize.OutsideRepository: {"SUBJECT leads outside the repository, where the applier has no files", "move what it names into the repository"},
	kustomize.OutsideDirectory: {"SUBJECT is outside the directory of this kustomization",
		"move the file here, or list it in a kustomization in its own directory and include that directory"},
	kustomize.NoKustomization:       {"the directory SUBJECT has no kustomization", "add one there, or list its files one by one"},
	kustomize.SeveralKustomizations: {"the directory SUBJECT has more than one kustomization", "keep one of kustomization.yaml, kustomization.yml and Kustomization"},
	kustomize.NotAComponent:         {"SUBJECT is not a component", "list it under resources, or give it the kind Component"},
	kustomize.IsAComponent:          {"SUBJECT is a component", "list it under components"},
	kustomize.Duplicate:             {"SUBJECT is among the resources twice", "include it once; to change a base's object, list the file under patches"},
	kustomize.AliasCycle:            {tree.AliasCycle, "write the value out in place of the alias"},
	kustomize.RecursiveSchema:       {"the schema SUBJECT refers to itself, which overflows kustomize's stack", "take that $ref out"},
	kustomize.NotOnServer:           {"WORDS", "correct the URL, or run knvet pull again if it exists by now"},
	kustomize.RemoteBaseForbidden: {
		"this is a remote base, and kustomize-controller runs with --no-remote-bases",
		"copy the base into the repository, or apply it with a source and a Kustomization of its own",
	},
	kustomize.Panic: {"kustomize crashes on this", "look for a field that is missing or of the wrong type"},
}

// resourceID matches kustomize's Kind.version.group/name.namespace, and captures the kind and the name.
const resourceID = `(\w+)\.[^/\s]*/(\S+)\.[^.\s;]+`

// generatedID matches the same as Go prints it.
const generatedID = `Kind:"(\w+)".*Name:"([^"]*)".*`

// commonFailures puts kustomize's usual errors in plain words. No pattern captures a value.
var commonFailures = []struct{ pattern, problem, help string }{
	{`no matches for Id ` + resourceID, "a patch is for $1 $2, which is not among the resources",
		"give the patch the apiVersion, kind, name and namespace of its object, or delete it"},
	{`already registered id: ` + resourceID, "a generator makes $1 $2 twice", "keep one"},
	{generatedID + ` does not exist; cannot merge or replace`, "a generator is to merge or replace $1 $2, which no base has",
		"give it the name and namespace of the base's object, or delete its behavior"},
	{generatedID + ` exists; .*behavior must be merge or replace`, "a generator makes $1 $2, which a base has already", "set its behavior to merge or replace"},
	{`^missing (metadata\.name|kind) in object`, "an object in FILE has no $1", "add it, or take the file out of the list"},
	{`^missing Resource metadata`, "a document in FILE is not a Kubernetes object", "give it apiVersion, kind and metadata.name, or take the file out of the list"},
	{`^resource with name (\S+) does not match a config`, "no Deployment, StatefulSet or ReplicaSet is named $1", "correct the name, or delete this entry"},
	{`^nothing selected by (\S+)`, "no object matches the source of this replacement, $1", "correct the source"},
	{`^kustomization.yaml is empty`, "the kustomization is empty", "list its resources, or write resources: []"},
	{`^loading KV pairs: env source files`, "an env file has a line that is not of the form KEY=VALUE in UTF-8", "correct the line, or list the file under files"},
	{`^loading KV pairs: literal sources`, "a literal of a generator is not of the form KEY=VALUE", "give each a key and a ="},
	{`^configmap (\S+) illegally repeats the key`, "the generator of $1 has a key twice", "keep one among its literals, files and envs"},
	{`^unable to parse SM or JSON patch`, "a patch is neither an object nor a list of operations", "give it apiVersion, kind and metadata.name, or op and path in each item"},
	{`operation does not apply: doc is missing (?:path|key): "?([^\s":]+)`, "a JSON patch names $1, which its target lacks", "correct the path, or add its parent first"},
	{`^cycle detected`, "the kustomization includes itself, or a directory above itself", "take that entry out"},
}

func inPlainWords(words string) (problem, help string, found bool) {
	for _, failure := range commonFailures {
		pattern := regexp.MustCompile(failure.pattern)
		if match := pattern.FindStringSubmatchIndex(words); match != nil {
			return string(pattern.ExpandString(nil, failure.problem, words, match)), failure.help, true
		}
	}
	return "", "", false
}
