package plugin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
)

// Installation is the Deployment of a webhook on the cluster.
type Installation struct {
	Namespace string
	args      []string
}

// Installation finds the container with an argument that starts with the given text. It is nil if there is none.
func (c *Cluster) Installation(argument string) *Installation {
	deployment := schema.GroupKind{Group: "apps", Kind: "Deployment"}
	for _, s := range c.OfKind(deployment) {
		for _, pod := range workload.Pods(deployment, s.Tree()) {
			for _, container := range pod.Containers() {
				var args []string
				_ = container.Get("args").Decode(&args) // Arguments that are no strings are a fault of their own.
				if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, argument) }) {
					return &Installation{Namespace: s.Namespace, args: args}
				}
			}
		}
	}
	return nil
}

// Flag returns each value of a flag such as --name, whether it follows = or is the next argument.
func (i *Installation) Flag(name string) (values []string) {
	if i == nil {
		return nil
	}
	for at, arg := range i.args {
		if value, found := strings.CutPrefix(arg, name+"="); found {
			values = append(values, value)
		} else if arg == name && at+1 < len(i.args) {
			values = append(values, i.args[at+1])
		}
	}
	return values
}
