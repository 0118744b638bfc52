package kyverno

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// subject is a request, with the forms of it that all policies share.
type subject struct {
	*plugin.Request
	// source is the review that content was made from. A mutation replaces it.
	source  *plugin.Review
	content plugin.Content
}

// review is nil if the object does not decode, which is a fault of its own.
func (s *subject) review() *plugin.Review { return s.Review(s.GVK) }

// object returns the object as patterns and JMESPath see it.
func (s *subject) object() plugin.Content {
	if review := s.review(); review != s.source {
		s.source = review
		s.content = variable.FromContent(review.Object).(plugin.Content)
		// The server's ServiceAccount plugin comes before every webhook.
		if spec, _ := s.content["spec"].(plugin.Content); s.Is(plugin.Pod) && spec != nil {
			spec["serviceAccountName"] = cmp.Or(spec["serviceAccountName"], any("default"))
		}
	}
	return s.content
}

// evaluation is one policy at work on one request.
type evaluation struct {
	*Plugin
	*subject
	policy *policy
	// applies is maybe if Kyverno may not be asked, or a part of the policy is unknown.
	applies answer
	// base has no variables, and holds the budget.
	base *variable.Scope
}

// isFaulty reports whether the policy has a fault. That is reported once, and not for each object.
func (e *evaluation) isFaulty() bool {
	return e.policy.unknown == "" && slices.ContainsFunc(e.policy.faults(), func(f fault) bool { return !f.unchecked })
}

// isSecret reports whether nothing that is computed from the object may be shown.
func (e *evaluation) isSecret() bool { return e.Is(known.Secret) }

func (e *evaluation) celInput() expression.Input {
	return expression.Input{Review: e.review(), Secret: e.isSecret()}
}

// scope returns the variables that every rule has, for the object as it now is.
func (e *evaluation) scope() *variable.Scope {
	if e.base == nil {
		e.base = variable.NewScope(&e.programs.queries)
	}
	review, object, caller := e.review(), e.object(), plugin.Unknown(plugin.UnknownCaller)
	request := func() (any, error) {
		fields := maps.Clone(review.Request)
		fields["object"], fields["oldObject"] = object, nil
		fields["roles"], fields["clusterRoles"] = caller, caller
		if review.OldObject != nil {
			fields["oldObject"] = variable.FromContent(review.OldObject)
		}
		return fields, nil
	}
	return e.base.WithLazy("request", request).WithLazy("images", e.images).
		With("serviceAccountName", caller).With("serviceAccountNamespace", caller)
}

// containers returns those of a Pod or a built-in workload.
func (e *evaluation) containers() (all []manifest.Field) {
	if kind := e.GVK.GroupKind(); workload.IsBuiltin(kind) {
		for _, pod := range workload.Pods(kind, e.Tree()) {
			all = append(all, pod.Containers()...)
		}
	}
	return all
}

// imageOf returns the image, or else names what is unknown.
func (e *evaluation) imageOf(container manifest.Field) (variable.Image, string) {
	if e.UnknownValues().Touches(container.Path.Key("image")) {
		return variable.Image{}, plugin.UnknownVariable
	}
	image, err := variable.ParseImage(container.Get("image").Str(), e.config().defaultRegistry)
	if err != nil {
		return image, "an image whose name is not valid"
	}
	return image, ""
}

// images is the variable that holds the parts of each container's image, by list and name.
func (e *evaluation) images() (any, error) {
	lists := plugin.Content{}
	for _, container := range e.containers() {
		key := container.Path[len(container.Path)-2].Key
		if lists[key] == nil {
			lists[key] = plugin.Content{}
		}
		var entry any
		if image, unknown := e.imageOf(container); unknown != "" {
			entry = plugin.Unknown(unknown)
		} else {
			fields := image.Value()
			fields["jsonPointer"] = pointerTo(container) + "/image"
			entry = fields
		}
		lists[key].(plugin.Content)[container.Get("name").Str()] = entry
	}
	return lists, nil
}

func pointerTo(part manifest.Field) string {
	var pointer strings.Builder
	for _, step := range part.Path {
		pointer.WriteString("/" + cmp.Or(step.Key, strconv.Itoa(step.Index)))
	}
	return pointer.String()
}
