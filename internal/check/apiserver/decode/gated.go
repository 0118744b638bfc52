package decode

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// otherReleaseWords explains a field that only other releases have.
func otherReleaseWords(m release.Minor, name string, exists, works release.Set) (message, help string) {
	message = fmt.Sprintf("unknown field %q in Kubernetes %s", name, m)
	switch {
	case works.After(m) != 0:
		first := works.After(m).First()
		return fmt.Sprintf("%s: it works from %s", message, first), fmt.Sprintf("delete it, or set kubernetes-version if the cluster runs %s or later", first)
	case exists.After(m) != 0:
		return fmt.Sprintf("%s: it was added in %s, behind a feature gate that is off by default", message, exists.After(m).First()), "delete it"
	}
	return fmt.Sprintf("%s: it was removed in %s", message, exists.Last()+1), "delete it; kubectl explain lists the fields that belong here"
}

// droppedField reports a field whose feature gate is off, and tells whether to keep it from validation.
func (d *Decoder) droppedField(m *Member, gate string) (withhold bool) {
	if d.Release == 34 && m.Name == "distinctAttribute" {
		// 1.34 keeps this one though its gate is off, and so does not miss matchAttribute.
		d.Masked.Add(d.path(), Field|MissingFields)
		return true
	}
	structure, path := d.stack[len(d.stack)-1].Shape.Name, d.path().Key(m.Name)
	if m.Name == "x-kubernetes-validations" && slices.ContainsFunc(d.stack, isBranch) {
		// The server does not look there for rules to drop, and then refuses them.
		return false
	}
	if structure == "core.v1.Volume" {
		d.maskVolume()
	}
	exists, works := release.History(structure, m.Name)
	state, help := "off by default", "delete it, or add "+gate+"=true to feature-gates if the cluster turns that gate on"
	if d.Gates.TurnsOff(gate) {
		state, help = "turned off", "delete it, or turn that gate on"
	} else if later := works.After(d.Release); later != 0 {
		help += fmt.Sprintf("; it works from Kubernetes %s", later.First())
	}
	// A server writes its own status.
	if path[0].Key != "status" && !d.guessing {
		d.add(api.Fault{Reason: api.Dropped, Finding: diag.Finding{
			Path:    path,
			Help:    help,
			Message: fmt.Sprintf("Kubernetes %s drops %s: the feature gate %s is %s", d.Release, m.Name, gate, state),
		}})
	}
	// The newest code still drops what it has off, with whatever goes along.
	// A CronJob's fields are validated, and dropped only from its Jobs.
	return (works.Has(release.Newest) || !exists.Has(release.Newest)) && (d.GVK.Kind != "CronJob" || structure != "batch.v1.JobSpec")
}

// isBranch recognises a schema under allOf, anyOf, oneOf or not.
func isBranch(f frame) bool {
	return slices.Contains([]string{"allOf", "anyOf", "oneOf", "not"}, f.step.Key)
}

// maskVolume masks the volume in hand, which the server drops whole, and its mounts, which go with it.
func (d *Decoder) maskVolume() {
	name, pod := d.stack[len(d.stack)-1].node.Get("name").Str(), d.stack[:len(d.stack)-2]
	if name == "" {
		// No mount can find it, so the missing name stays a fault.
		return
	}
	d.Masked.Add(d.path(), Subtree)
	if d.mounts == nil {
		d.mounts = mountsByVolume(pathOf(pod), pod[len(pod)-1].node)
	}
	for _, mount := range d.mounts[name] {
		d.Masked.Add(mount, Subtree)
	}
}

func mountsByVolume(path diag.Path, pod *tree.Node) map[string][]diag.Path {
	mounts := map[string][]diag.Path{}
	for _, list := range []string{"initContainers", "containers"} {
		for i, container := range pod.Get(list).Items() {
			for j, mount := range container.Get("volumeMounts").Items() {
				name := mount.Get("name").Str()
				mounts[name] = append(mounts[name], path.Key(list).Index(i).Key("volumeMounts").Index(j))
			}
		}
	}
	return mounts
}

// earlyRestartPolicy handles a container's restartPolicy, other than a sidecar's, on the releases that
// have the field for sidecars alone. It returns false for any other restartPolicy.
func (d *Decoder) earlyRestartPolicy(n *tree.Node) bool {
	const dropped release.Minor = 34
	if d.Release > dropped || d.Gates.TurnsOn("ContainerRestartRules") || d.stack[len(d.stack)-1].Shape.Name != "core.v1.Container" || n.Kind() != tree.String {
		return false
	}
	path := d.path().Key(n.Key)
	err := &field.Error{Type: field.ErrorTypeForbidden, Field: path.String(), Detail: "may not be set for non-init containers"}
	if d.stack[len(d.stack)-2].step.Key == "initContainers" {
		if n.Text == "Always" || d.Release == 28 && !d.Gates.TurnsOn("SidecarContainers") {
			return false
		}
		err.Type, err.Detail = field.ErrorTypeNotSupported, `supported values: "Always"`
	}
	if d.Release < dropped {
		d.Errors = append(d.Errors, cause.Error{Error: err, Cause: cause.ContainerRestartPolicy})
	} else {
		d.add(api.Fault{Reason: api.Dropped, Finding: diag.Finding{
			Path:    path,
			Help:    "set it in the pod's spec; on a container it works from Kubernetes 1.35",
			Message: "Kubernetes 1.34 drops a container's restartPolicy: the feature gate ContainerRestartRules is off by default",
		}})
	}
	return true
}
