package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
)

// The controllers that apply.
const (
	kustomizeController = "kustomize-controller"
	helmController      = "helm-controller"
)

// controller is how one installation runs a controller.
type controller struct {
	// flags are by name, without dashes. One that has no value is "true".
	flags map[string]string
	// fluxMinor is the minor version of Flux 2 that it belongs to, or 0 if that is not shown.
	fluxMinor int
}

// controllers are the installations that a sync may be under. A fault needs them all to agree.
type controllers []controller

// controllersOf prefers a Deployment as its cluster gets it, since flags are mostly added by a patch.
func controllersOf(ctx follow.Context, name string) (all controllers) {
	found := ctx.Applied(deployment, func(o *manifest.Object) bool { return o.Name == name })
	if len(found) == 0 {
		found = writtenInstallations(ctx, name)
	}
	for _, o := range found {
		if c, installs := controllerIn(o, name); installs {
			all = append(all, c)
		}
	}
	return all
}

func (all controllers) agree(holds func(controller) bool) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(c controller) bool { return !holds(c) })
}

func (all controllers) set(flag string) bool {
	return all.agree(func(c controller) bool { return c.flags[flag] == "true" })
}

func (c controller) hasGate(gate string) bool {
	return slices.Contains(strings.Split(c.flags["feature-gates"], ","), gate+"=true")
}

type installer struct {
	content    tree.Packed
	controller string
}

// knownControllers saves reading one object again for each sync that runs under it. Nil is no installation.
var knownControllers memo.Map[installer, *controller]

// controllerIn reads a Deployment, a FluxInstance, or a release of the chart of either.
func controllerIn(o *manifest.Object, name string) (controller, bool) {
	found := knownControllers.Get(installer{o.Content(), name}, func() *controller { return readController(o, name) })
	if found == nil {
		return controller{}, false
	}
	return *found, true
}

func readController(o *manifest.Object, name string) *controller {
	c := &controller{flags: map[string]string{}}
	spec := o.Get("spec")
	switch values := spec.Get("values"); {
	case o.Is(deployment):
		for _, container := range spec.Get("template", "spec", "containers").Items() {
			c.addArguments(container.Get("args"))
			c.fluxMinor = cmp.Or(c.fluxMinor, minorOfImage(container.Get("image").Str()))
		}
	case o.Is(fluxInstance):
		c.addInstance(spec, name)
	case values.Get("instance").IsSet():
		c.addInstance(values.Get("instance"), name)
	case spec.Get("chart", "spec", "chart").Str() == "flux2":
		if values.Get("multitenancy", "enabled").Bool() {
			c.addMultitenancy()
		}
		c.addArguments(values.Get(strings.Replace(name, "-c", "C", 1), "container", "additionalArgs"))
	default:
		return nil
	}
	return c
}

var flagInText = regexp.MustCompile(`--([a-z][\w-]+)(?:=([^\s"'\]}]+))?`)

func (c *controller) addFlags(text string) {
	for _, match := range flagInText.FindAllStringSubmatch(text, -1) {
		name, value := match[1], cmp.Or(strings.TrimSuffix(match[2], ","), "true")
		if name == "feature-gates" {
			value += "," + c.flags[name]
		}
		c.flags[name] = value
	}
}

func (c *controller) addArguments(list *tree.Node) {
	for _, argument := range list.Items() {
		c.addFlags(argument.Str())
	}
}

func (c *controller) addMultitenancy() {
	c.addFlags("--no-cross-namespace-refs --no-remote-bases")
}

func (c *controller) addInstance(spec *tree.Node, name string) {
	if version := fluxVersion.FindStringSubmatch(spec.Get("distribution", "version").Str()); version != nil {
		c.fluxMinor, _ = strconv.Atoi(version[2])
	}
	if spec.Get("cluster", "multitenant").Bool() {
		c.addMultitenancy()
	}
	for _, p := range spec.Get("kustomize", "patches").Items() {
		target, text := p.Get("target", "name").Str(), p.Get("patch").Str()
		matches, _ := regexp.MatchString("^(?:"+cmp.Or(target, ".*")+")$", name)
		if p.Get("target").IsSet() && matches || !p.Get("target").IsSet() && strings.Contains(text, name) {
			c.addFlags(text)
		}
	}
}

var controllerImage = regexp.MustCompile(`(kustomize|helm)-controller:v?([01])\.(\d+)`)

// minorOfImage goes by the releases: Flux 2.8 has kustomize-controller 1.8 and helm-controller 1.5.
func minorOfImage(image string) int {
	const helmLag, earliest = 3, 1
	match := controllerImage.FindStringSubmatch(image)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[3])
	switch {
	case match[2] == "0":
		return earliest
	case match[1] == "helm":
		return minor + helmLag
	default:
		return max(minor, earliest)
	}
}

// anyBefore reports whether some installation is known to be older than a minor version of Flux 2.
func (all controllers) anyBefore(minor int) bool {
	return slices.ContainsFunc(all, func(c controller) bool { return c.fluxMinor > 0 && c.fluxMinor < minor })
}

// earlyKinds returns what --custom-apply-stage-kinds names in any of the installations.
func (all controllers) earlyKinds() (kinds []schema.GroupKind) {
	for _, c := range all {
		for name := range strings.SplitSeq(c.flags["custom-apply-stage-kinds"], ",") {
			if group, kind, hasGroup := strings.Cut(name, "/"); hasGroup {
				kinds = append(kinds, schema.GroupKind{Group: group, Kind: kind})
			} else if name != "" {
				kinds = append(kinds, schema.GroupKind{Kind: name})
			}
		}
	}
	return kinds
}

// crossNamespaceFaults returns the fault of a reference to a source in another namespace, if that is switched off.
func (all controllers) crossNamespaceFaults(from declaring, ref objectRef) []diag.Finding {
	at := ref.Self.Path.Key("namespace")
	crosses := ref.Namespace != "" && from.Namespace != "" && ref.Namespace != from.Namespace
	if !crosses || from.unknown.Covers(at) || from.unknown.Covers(diag.AtNamespace) ||
		!all.set("no-cross-namespace-refs") {
		return nil
	}
	return []diag.Finding{{
		Rule: CrossNamespaceSource, Path: at,
		Message: "the " + ref.Kind + " is in the namespace " + ref.Namespace + " and this " + from.Kind + " in " +
			from.Namespace + ", but the controller runs with --no-cross-namespace-refs",
		Help: "declare a " + ref.Kind + " in " + from.Namespace + ", and name that",
	}}
}
