package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

const (
	// mostListed is how many objects a message names, and mostCounted how many it counts.
	mostListed  = 3
	mostCounted = 1000
)

// listCopies names some of the copies, and counts the rest.
func (p *Pass) listCopies(indexes []int) string {
	var names []string
	for _, i := range indexes[:min(len(indexes), mostListed)] {
		names = append(names, p.Copies[i].ID().String())
	}
	switch rest := len(indexes) - len(names); {
	case len(indexes) >= mostCounted-1:
		return strings.Join(names, ", ") + " and many more"
	case rest > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), rest)
	}
	return strings.Join(names, ", ")
}

// andItsDependents ends a message on a skipped copy with what is skipped for its sake.
func (p *Pass) andItsDependents(i int) string {
	if behind := p.Plan().Behind([]int{i}, mostCounted)[1:]; len(behind) > 0 {
		return ", and with it what depends on it: " + p.listCopies(behind)
	}
	return ""
}

// applierName is the subject of a sentence on what kpt or Config Sync would do.
func (p *Pass) applierName() string {
	if p.Applier == settings.Kpt {
		return "kpt live apply"
	}
	return "Config Sync"
}

// eachLive visits the copies that would update a live object.
func (p *Pass) eachLive(visit func(i int, c target.Copy, live *manifest.Object)) {
	if p.Live == nil {
		return
	}
	for i, c := range p.Copies {
		if live := p.LiveOf(c); live != nil {
			visit(i, c, live)
		}
	}
}

// Pieces of examples. A snapshot travels in the package, and its objects follow exampleSnapshot.
const (
	exampleSnapshotHead = `
== cluster.yaml
 apiVersion: fn.kpt.dev/v1alpha1
 kind: ClusterSnapshot
 metadata:
   name: cluster
   annotations:
     config.kubernetes.io/local-config: "true"`

	exampleSnapshot = exampleSnapshotHead + `
 objects:`

	exampleShopConfigMap = exampleConfigMap + `
   namespace: shop`

	exampleLiveConfigMap = `
 - apiVersion: v1
   kind: ConfigMap
   metadata:
     name: settings
     namespace: shop`

	exampleLiveInventory = `
 - apiVersion: kpt.dev/v1alpha1
   kind: ResourceGroup
   metadata:
     name: inventory
     namespace: shop
     labels:
       cli-utils.sigs.k8s.io/inventory-id: shop-1
   spec:
     resources:`

	exampleLiveRootInventory = `
 - apiVersion: kpt.dev/v1alpha1
   kind: ResourceGroup
   metadata:
     name: root-sync
     namespace: config-management-system
   spec:
     resources:`
)
