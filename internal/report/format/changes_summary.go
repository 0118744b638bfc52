package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// mostNamed is how many names a line that sums up may have.
const mostNamed = 6

// keyFromEnd returns the key of the last step for 0, of its parent for 1, and so on.
func keyFromEnd(path diag.Path, n int) string {
	if n >= len(path) {
		return ""
	}
	return path[len(path)-1-n].Key
}

func hasKey(path diag.Path, key string) bool {
	return slices.ContainsFunc(path, func(step diag.Step) bool { return step.Key == key })
}

// texts returns the two values of a field that is a string on both sides.
func texts(field diag.FieldChange) (was, is string, ok bool) {
	was, wasText := field.Old.(string)
	is, isText := field.New.(string)
	return was, is, wasText && isText
}

func namesImage(key string) bool {
	return strings.HasSuffix(strings.ToLower(key), "image") || key == "imageName"
}

// isImagePart reports whether a field is one of those in which a chart's values or a kustomization give an image.
func isImagePart(path diag.Path) bool {
	key := keyFromEnd(path, 0)
	inValues := namesImage(keyFromEnd(path, 1)) && slices.Contains([]string{"repository", "tag", "digest"}, key)
	return inValues || key == "newTag"
}

func isImage(field diag.FieldChange) bool {
	was, is, ok := texts(field)
	return ok && was != is && (namesImage(keyFromEnd(field.Path, 0)) || isImagePart(field.Path))
}

// splitImage separates a reference's repository from its tag and digest.
func splitImage(image string) (repository, version string) {
	name := strings.LastIndexByte(image, '/') + 1
	end := strings.IndexAny(image[name:], ":@")
	if end < 0 {
		return image, ""
	}
	return image[:name+end], strings.TrimPrefix(image[name+end:], ":")
}

func withShortDigest(image string) string {
	const algorithm = "sha256:"
	if start := strings.Index(image, algorithm); start >= 0 {
		return image[:min(len(image), start+len(algorithm)+shortCommit)]
	}
	return image
}

// imageLines lists each change of an image once, with the objects that have it.
func imageLines(changes []diag.Change) (lines []string) {
	var whole, parts grouped[string]
	// A tag in a chart's values is left out if the rendered image shows it.
	shown := map[string]bool{}
	for _, change := range changes {
		for _, field := range slices.DeleteFunc(slices.Clone(change.Fields), func(f diag.FieldChange) bool {
			return !isImage(f) || isSchema(change.Resource, f.Path)
		}) {
			was, is, _ := texts(field)
			was, is = withShortDigest(was), withShortDigest(is)
			wasRepository, wasVersion := splitImage(was)
			repository, version := splitImage(is)
			switch name := resourceName(change.Resource); {
			case isImagePart(field.Path):
				parts.add(was+" → "+is, name)
			case wasRepository == repository:
				versions := cmp.Or(wasVersion, "latest") + " → " + cmp.Or(version, "latest")
				shown[versions] = true
				whole.add(repository+": "+versions, name)
			default:
				whole.add(was+" → "+is, name)
			}
		}
	}
	for _, images := range []grouped[string]{whole, parts} {
		for _, key := range slices.DeleteFunc(images.keys, func(key string) bool { return shown[key] }) {
			lines = append(lines, "~ "+key+" in "+briefly(distinct(images.values[key]), mostNamed))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{"@@ images @@"}, lines...)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func isChecksum(key string) bool {
	key = strings.ToLower(key)
	return strings.Contains(key, "checksum") || strings.HasSuffix(key, "hash")
}

// isNoise reports whether a field is a version label or a checksum, which every bump of a chart changes.
// A selector is never noise, and neither is a claim's template, since neither can be updated.
func isNoise(field diag.FieldChange) bool {
	key, parent, holder := keyFromEnd(field.Path, 0), keyFromEnd(field.Path, 1), keyFromEnd(field.Path, 2)
	_, _, ok := texts(field)
	inMetadata := (parent == "labels" || parent == "annotations") && strings.HasSuffix(strings.ToLower(holder), "metadata")
	if !ok || !inMetadata || hasKey(field.Path, "volumeClaimTemplates") {
		return false
	}
	return key == "chart" || key == "helm.sh/chart" || strings.HasSuffix(key, "/version") || isChecksum(key)
}

// noiseLines sums up the noise of some objects in one line, if there is any.
func noiseLines(objects []objectDiff) []string {
	var count int
	var changes, restarted, replaced []string
	for _, object := range objects {
		count += min(len(object.noise), 1)
		for _, field := range object.noise {
			changes = append(changes, describeNoise(field))
		}
		switch {
		case !object.isOnlyNoise():
		case object.Action == diag.Replace:
			replaced = append(replaced, resourceName(object.Resource))
		case object.rollsOut():
			restarted = append(restarted, resourceName(object.Resource))
		}
	}
	if count == 0 {
		return nil
	}
	line := "~ version labels and checksums of " + Count(count, "object") + ": " + briefly(distinct(changes), mostNamed)
	if len(restarted) > 0 {
		line += "; that alone restarts " + briefly(restarted, mostNamed)
	}
	if len(replaced) > 0 {
		line += "; that alone replaces " + briefly(replaced, mostNamed)
	}
	return []string{line}
}

func describeNoise(field diag.FieldChange) string {
	key := keyFromEnd(field.Path, 0)
	if isChecksum(key) {
		return "checksums"
	}
	return fmt.Sprintf("%s %s → %s", key, field.Old, field.New)
}

// rollsOut reports whether the noise is in the Pod template of a workload.
func (o objectDiff) rollsOut() bool {
	inTemplate := func(field diag.FieldChange) bool { return field.Path.HasPrefix(diag.At("spec", "template")) }
	isWorkload := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, o.Resource.Kind)
	return isWorkload && slices.ContainsFunc(o.noise, inTemplate)
}

// Steps of a path in a CRD: spec.versions[name=v1].schema.openAPIV3Schema.
const (
	versionStep = 2
	schemaStep  = 3
)

// isSchema reports whether a path is that of a CRD's whole version, or lies in its schema.
func isSchema(r diag.Resource, path diag.Path) bool {
	if r.Kind != known.CRD.Kind || len(path) <= versionStep || !path.HasPrefix(diag.At("spec", "versions")) {
		return false
	}
	return len(path) == schemaStep || path[schemaStep].Key == "schema"
}

// schemaLines sums up the changes to each version of a CRD.
func schemaLines(fields []diag.FieldChange) (lines []string) {
	var byVersion grouped[diag.FieldChange]
	for _, field := range fields {
		byVersion.add(strings.TrimPrefix(field.Path[versionStep].Key, "name="), field)
	}
	for _, version := range byVersion.keys {
		switch first := byVersion.values[version][0]; {
		case len(first.Path) > schemaStep:
			lines = append(lines, versionLines(version, byVersion.values[version])...)
		case first.Old == nil:
			lines = append(lines, "+"+pathIndent[1:]+"version "+version)
		default:
			lines = append(lines, "-"+pathIndent[1:]+"version "+version)
		}
	}
	return lines
}

func versionLines(version string, fields []diag.FieldChange) []string {
	var added, removed, changed, reworded []string
	for _, field := range fields {
		switch name, keyword := schemaField(field.Path); {
		case keyword == "description":
			reworded = append(reworded, name)
		case keyword != "":
			changed = append(changed, name+" ("+keyword+")")
		case field.Old == nil:
			added = append(added, name)
		default:
			removed = append(removed, name)
		}
	}
	var counts, lines []string
	for _, kind := range []struct {
		names              []string
		marker, noun, verb string
	}{
		{removed, "-", "field", "removed"}, {added, "+", "field", "added"},
		{distinct(changed), "!", "constraint", "changed"}, {reworded, "", "description", "reworded"},
	} {
		if len(kind.names) == 0 {
			continue
		}
		counts = append(counts, Count(len(kind.names), kind.noun)+" "+kind.verb)
		if kind.marker != "" {
			lines = append(lines, kind.marker+valueIndent+briefly(kind.names, mostNamed))
		}
	}
	return append([]string{pathIndent + "schema of " + version + ": " + strings.Join(counts, ", ")}, lines...)
}

// schemaField returns the field that a path in a schema is about. keyword is empty if the whole field comes or goes.
func schemaField(path diag.Path) (name, keyword string) {
	var names []string
	rest := path[min(schemaStep+2, len(path)):]
	keyword = "schema"
	for len(rest) > 0 {
		keyword = rest[0].Key
		if len(rest) == 1 || !slices.Contains([]string{"properties", "items", "additionalProperties"}, keyword) {
			break
		}
		if keyword == "properties" {
			names = append(names, rest[1].Key)
			rest, keyword = rest[1:], ""
		}
		rest = rest[1:]
	}
	return cmp.Or(strings.Join(names, "."), "the object"), keyword
}
