package render

import "regexp"

// resourceID matches kustomize's Kind.version.group/name.namespace, and captures the kind and the name.
const resourceID = `(\w+)\.[^/\s]*/(\S+)\.[^.\s;]+`

// generatedID matches the same as Go prints it.
const generatedID = `Kind:"(\w+)".*Name:"([^"]*)".*`

// commonFailures puts kustomize's usual errors in plain words. No pattern captures a value.
var commonFailures = []struct{ pattern, problem, help string }{
	{`no matches for Id ` + resourceID, "a patch is for $1 $2, which is not among the resources",
		"give the patch the apiVersion, kind, name and namespace of its object, or delete it"},
	{`already registered id: ` + resourceID, "$1 $2 is among the resources twice", "include it once; to change a base's object, list the file under patches"},
	{generatedID + ` does not exist; cannot merge or replace`, "a generator is to merge or replace $1 $2, which no base has",
		"give it the name and namespace of the base's object, or delete its behavior"},
	{generatedID + ` exists; .*behavior must be merge or replace`, "a generator makes $1 $2, which a base has already", "set its behavior to merge or replace"},
	{`from '([^']*)': missing (metadata\.name|kind) in object`, "an object in $1 has no $2", "add it, or take the file out of resources"},
	{`unable to find one of .* in directory '([^']*)'`, "the directory $1 has no kustomization", "add one there, or list its files one by one"},
	{`Go struct field \S+\.(\w+) of type`, "$1 has a value of the wrong type", "check its dashes and indentation, and quote what should be text"},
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
