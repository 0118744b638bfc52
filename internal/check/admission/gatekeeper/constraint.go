package gatekeeper

import (
	"cmp"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/diag"
)

// The actions that bear on admission. Any other, such as dryrun, is only audited.
const (
	deny   = "deny"
	warn   = "warn"
	scoped = "scoped"
)

// The enforcement points of admission: the webhook, and the ValidatingAdmissionPolicy that is made of a CEL template.
const (
	webhookPoint = "validation.gatekeeper.sh"
	policyPoint  = "vap.k8s.io"
)

type constraint struct {
	source plugin.Source
	title  string
	match  criteria
	// unknown is set if a part of what it matches or does is not known.
	unknown      string
	action       string
	scopedAction []scopedAction

	template func() *template
	// content is the constraint with its defaults, and parameters that part of it for Rego.
	content    func() plugin.Content
	parameters func() rego.Value
}

type scopedAction struct {
	Action string `json:"action"`
	Points []struct {
		Name string `json:"name"`
	} `json:"enforcementPoints"`
}

// loadConstraints adds those of one kind.
func (p *Plugin) loadConstraints(sources []plugin.Source) {
	template := sync.OnceValue(func() *template { return p.templateOf(sources[0]) })
	for _, s := range sources {
		var written struct {
			Spec struct {
				Match  criteria       `json:"match"`
				Action string         `json:"enforcementAction"`
				Scoped []scopedAction `json:"scopedEnforcementActions"`
			} `json:"spec"`
		}
		if !p.cluster.Decode(s, &written) {
			continue
		}
		c := &constraint{
			source: s, title: "the constraint " + s.Name + " (" + s.Kind + ")", template: template,
			match: written.Spec.Match, action: cmp.Or(written.Spec.Action, deny), scopedAction: written.Spec.Scoped,
			unknown: s.UnknownAt(diag.At("spec", "match")),
		}
		if unknown := s.UnknownAt(diag.At("spec", "enforcementAction")); unknown != "" {
			c.action, c.unknown = deny, unknown
		}
		c.content = sync.OnceValue(func() plugin.Content {
			if content := p.cluster.Stored(s, s.GVK); content != nil {
				return content
			}
			return s.Tree().Object()
		})
		c.parameters = sync.OnceValue(func() rego.Value {
			spec, _ := c.content()["spec"].(plugin.Content)
			if spec["parameters"] == nil {
				return rego.NewValue(plugin.Content{})
			}
			return rego.NewValue(spec["parameters"])
		})
		p.constraints, p.byKind[s.GroupKind()] = append(p.constraints, c), append(p.byKind[s.GroupKind()], c)
	}
}

// outcome returns what a violation comes to at admission, if anything.
func (c *constraint) outcome(s *subject) (plugin.Outcome, bool) {
	actions := []string{cmp.Or(s.action, c.action)}
	if actions[0] == scoped {
		for _, action := range c.scopedAction {
			for _, point := range action.Points {
				if c.isEnforcedAt(point.Name) {
					actions = append(actions, action.Action)
				}
			}
		}
	}
	if slices.Contains(actions, deny) {
		return plugin.Denied, true
	}
	return plugin.Warned, slices.Contains(actions, warn)
}

func (c *constraint) isEnforcedAt(point string) bool {
	if point == policyPoint {
		return c.template().generatesPolicy
	}
	return point == "*" || point == webhookPoint
}

// violation is what either engine has against an object.
type violation struct {
	message string
	// field leads from the top of the subject.
	field diag.Path
	// wantsField is set if the engine can tell that something is missing, and errored if it ended in an error.
	wantsField, errored bool
}

// maxMessage cuts a message that quotes a whole object.
const maxMessage = 1000

func (c *constraint) finding(s *subject, outcome plugin.Outcome, v violation) plugin.Finding {
	message := []rune(expression.OneLine(v.message))
	if len(message) > maxMessage {
		message = append(message[:maxMessage], []rune("...")...)
	}
	verdict := s.Verdict(c.title, outcome)
	if s.expandedBy != "" {
		verdict += ", for the " + s.gvk.Kind + " that " + s.expandedBy + " makes of it"
	}
	f := plugin.Finding{
		Plugin:  plugin.GatekeeperConstraint,
		Outcome: outcome,
		Policy:  c.title,
		Local:   c.source.Local,
		Errored: v.errored,
		Missing: v.wantsField || s.lacks(v.field),
		Finding: diag.Finding{
			Path:    slices.Concat(s.path(), v.field),
			Message: verdict + ": " + string(message),
			Help:    "change the object as the message says, or leave it out of the match of " + c.source.String(),
		},
	}
	if origin := c.template().library; origin != "" {
		f.Doubts = f.Doubts.With(diag.LibraryTemplate, origin)
	}
	return f
}
