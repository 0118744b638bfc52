package gatekeeper

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// longestName is that of a mutator.
const longestName = 63

func refusal(path diag.Path, message, help string) *plugin.Finding {
	f := diag.Finding{Path: path, Message: message, Help: help}
	return &plugin.Finding{Finding: f, Plugin: plugin.GatekeeperResource, Outcome: plugin.Denied}
}

// checkOwnObject is what Gatekeeper's webhook has against a Config or a mutator.
func (p *Plugin) checkOwnObject(r *plugin.Request) []plugin.Finding {
	var f *plugin.Finding
	var m mutator
	switch {
	case r.Is(ConfigKind) && r.Name != configName:
		f = refusal(diag.AtName, "Gatekeeper takes only a Config that is named config", "rename it to config")
	case r.Is(ConfigKind) && p.config.isElsewhere(r.Namespace):
		own := p.config.ownNamespace()
		f = refusal(diag.AtNamespace, "Gatekeeper reads only the Config in its own namespace, "+own, "move it to "+own)
		f.Outcome, f.Effect = plugin.Warned, "this Config would be stored, and have no effect"
	case r.GVK.Group == MutatorGroup && r.Tree().Get("spec").Decode(&m) == nil:
		f = m.fault(r.Source)
	}
	if f == nil {
		return nil
	}
	return []plugin.Finding{*f}
}

func (p *Plugin) checkIgnoreLabel(r *plugin.Request) []plugin.Finding {
	if !r.Is(known.Namespace) || !r.Labels().Has(ignoreLabel) || p.config.mayBeIgnored(r.Name) {
		return nil
	}
	return []plugin.Finding{*refusal(diag.AtLabels.Key(ignoreLabel),
		"Gatekeeper allows the label "+ignoreLabel+" only on a Namespace that its flags exempt",
		"delete the label, or give Gatekeeper's Deployment the argument --exempt-namespace="+r.Name)}
}

// location is fields between dots, each of which may choose items of a list by a key.
var location = sync.OnceValue(func() *regexp.Regexp {
	const name = `\s*(?:[\w-]+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*`
	const step = name + `(?:\[` + name + `:(?:` + name + `|\s*\*\s*)\]\s*)?`
	return regexp.MustCompile(`^` + step + `(?:\.` + step + `)*$`)
})

// fault is nil for a mutator that Gatekeeper takes, or may.
func (m mutator) fault(s plugin.Source) *plugin.Finding {
	at, keys := diag.At("spec", "location"), m.keys()
	isForMetadata := s.Kind == "AssignMetadata"
	switch {
	case s.UnknownAt(diag.At("spec")) != "":
		return nil
	case len(s.Name) > longestName:
		return refusal(diag.AtName, "the name of "+s.String()+" is longer than 63 characters", "shorten it")
	case !location().MatchString(m.Location):
		return refusal(at, s.String()+" has no valid location",
			`write it as spec.containers[name: *].image, with a key that has a dot or slash in "quotes"`)
	case isForMetadata && !isLabelOrAnnotation(keys):
		return refusal(at, "an AssignMetadata can set only one label or annotation",
			`write it as metadata.labels.NAME, with a name that has a dot in "quotes"`)
	case isForMetadata:
		return nil
	case keys[0] == "metadata":
		return refusal(at, s.String()+" cannot change metadata", "use an AssignMetadata")
	case !m.ApplyTo.isComplete():
		return refusal(diag.At("spec", "applyTo"), s.String()+" does not say which kinds it applies to",
			"give applyTo at least one entry, each with groups, versions and kinds")
	}
	return nil
}

func isLabelOrAnnotation(keys []string) bool {
	parents := []string{"metadata.labels", "metadata.annotations"}
	return len(keys) == 3 && slices.Contains(parents, strings.Join(keys[:2], "."))
}
