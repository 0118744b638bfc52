package reference

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

// partNouns names the parts of the kinds that have some.
var partNouns = map[schema.GroupKind]string{
	known.Secret: "key", known.ConfigMap: "key", known.Service: "port", known.Gateway: "listener",
}

// providedParts are the keys, ports or listeners of an object. has is nil unless all of them are known.
type providedParts struct {
	has     map[string]bool
	names   []string
	nearest *nearest.Index
}

// maxListed is how many parts a help text names.
const maxListed = 5

// MissingParts returns the references of a sync to a key, port or listener that their objects lack.
func MissingParts(t *target.Sync) (faults []Fault) {
	x := indexOf(t.Cluster)
	for _, u := range x.checked[t] {
		if len(u.parts) == 0 || partNouns[u.GroupKind] == "" || u.kindIsGuessed && x.isOfBothKinds(t, u) {
			continue
		}
		answer := lookup(t, *u.Reference)
		// A snapshot does not keep every key.
		isRecorded := func(p target.Provider) bool { return p.Origin == target.Recorded }
		providers := slices.DeleteFunc(answer.Providers, isRecorded)
		if answer.Presence != target.Present || len(providers) == 0 {
			continue
		}
		provided := x.parts.Get(u.ID, func() providedParts { return x.partsOf(u.ID, providers) })
		for _, wanted := range u.parts {
			if provided.has != nil && !provided.has[wanted.name] && !u.from.Unknown.Covers(wanted.path) {
				faults = append(faults, Fault{missingPart(u, wanted, provided, providers[0]), u.from.PlacedObject})
			}
		}
	}
	return faults
}

func (x *index) isOfBothKinds(t *target.Sync, u use) bool {
	secret, configMap := *u.Reference, *u.Reference
	secret.GroupKind, configMap.GroupKind = known.Secret, known.ConfigMap
	return len(lookup(t, secret).Providers) > 0 && len(lookup(t, configMap).Providers) > 0
}

func (x *index) partsOf(id known.ID, providers []target.Provider) (parts providedParts) {
	if x.cluster.GetsKeysAdded(id) {
		return parts
	}
	has := map[string]bool{}
	for _, p := range providers {
		keys := keysOf(p)
		if !keys.Complete {
			return parts
		}
		for _, name := range keys.Names {
			if !has[name] {
				has[name] = true
				parts.names = append(parts.names, name)
			}
		}
	}
	parts.has, parts.nearest = has, nearest.NewIndex(parts.names)
	return parts
}

func keysOf(p target.Provider) provider.Keys {
	switch {
	case p.Origin != target.Declared:
		return p.Product.Keys
	case p.Doc.Doubts.Has(diag.MissingValues) || p.Doc.Doubts.Has(diag.PlaceholderValues):
		return provider.Keys{}
	default:
		return provider.KeysOf(p.Object.Object)
	}
}

func missingPart(u use, wanted part, provided providedParts, p target.Provider) diag.Finding {
	noun, effect := partNouns[u.GroupKind], u.effect
	if wanted.path[len(wanted.path)-1].Key == "subPath" {
		effect = "an empty directory would be mounted in place of the file"
	}
	listed := strings.Join(provided.names[:min(len(provided.names), maxListed)], ", ")
	if len(provided.names) > maxListed {
		listed += " and more"
	}
	f := diag.Finding{
		Path: wanted.path, Message: fmt.Sprintf("%s has no %s %s, so %s", u.ID, noun, wanted.name, effect),
		Help:    fmt.Sprintf("correct the %s here or in %s, which has %s", noun, p.Where(), listed),
		Related: p.Related("the " + p.Kind), NamesObject: true,
	}
	if meant, found := provided.nearest.To(wanted.name); found && noun != "port" {
		f.Help = fmt.Sprintf("did you mean %s, in %s?", meant, p.Where())
	}
	// The cluster's Secret may have more keys than the repository's.
	if u.Need == ToSync && p.Origin == target.Declared && p.Is(known.ConfigMap) {
		f.Severity, f.Effect = diag.Error, effect
		f.Message = fmt.Sprintf("%s has no %s %s", u.ID, noun, wanted.name)
	}
	return f
}
