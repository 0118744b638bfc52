package engine

import (
	"sync"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// conditions are all that a verdict on a new object of a built-in kind depends on, beside the object.
type conditions struct {
	release    release.Minor
	serverSide bool
}

// earlyVerdicts are given while each object's tree is at hand for the first
// time, so that in the usual case nothing is parsed twice and no tree is kept.
type earlyVerdicts struct {
	mutex    sync.Mutex
	under    conditions
	verdicts map[*manifest.Object]apiserver.Verdict
}

func (e *earlyVerdicts) judge(object *manifest.Object, root *tree.Node, under conditions) {
	if _, served := under.release.Lookup(object.GVK); e == nil || !served || target.IsMarkedLocal(object) {
		return
	}
	verdict := apiserver.Create(apiserver.Request{Release: under.release, GVK: object.GVK, Object: root, ServerSide: under.serverSide})
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.verdicts == nil {
		e.under, e.verdicts = under, map[*manifest.Object]apiserver.Verdict{}
	}
	e.verdicts[object] = verdict
}

// judge returns the server's answer to each applied object, once however many
// clusters and namespaces get it. One that is live is judged as an update.
// Objects without a fault are left out.
func judge(t *target.Target, early *earlyVerdicts) map[*target.Object]apiserver.Verdict {
	verdicts := map[*target.Object]apiserver.Verdict{}
	note := func(object *target.Object, verdict apiserver.Verdict) {
		if verdict.Faults = withoutPlaceholders(t, object, verdict.Faults); len(verdict.Faults) > 0 || verdict.Unchecked {
			verdicts[object] = verdict
		}
	}
	var late []*target.Object
	updates := updatesOf(t)
	for object := range t.Applied() {
		if verdict, given := early.verdicts[object.Object]; given && updates[object] == nil && early.under == (conditions{t.Version.Minor, t.ServerSide}) {
			note(object, verdict)
		} else if object.Standing == catalog.Served {
			late = append(late, object)
		}
	}
	for i, verdict := range parallel.Map(late, func(object *target.Object) apiserver.Verdict {
		if copies := updates[object]; copies != nil {
			return judgeCopies(t, object, copies)
		}
		return apiserver.Create(t.Request(object))
	}) {
		note(late[i], verdict)
	}
	return verdicts
}
