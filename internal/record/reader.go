package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

const (
	// mostGets is how many objects of one kind and namespace are read by name before a list is cheaper.
	mostGets = 20
	// concurrentReads is the only limit on the load, beside the server's own.
	concurrentReads = 8
)

// query asks for an object or, without a name, for all of the kind in the namespace.
type query struct {
	known.ID
	version string
	only    snapshot.Filter
	use     use
}

// use is what an object is read for. Each use needs more of it than the one before.
type use int8

const (
	forPruning use = iota - 1
	forUpdates
	asParam
)

// batch holds the queries that one list would answer, and their answers.
type batch struct {
	query
	names  []string
	found  []*unstructured.Unstructured
	header snapshot.Header
}

// reader gathers queries, and then answers them together.
type reader struct {
	client dynamic.Interface
	kinds  map[schema.GroupKind]servedKind
	silent map[string]bool

	asked   map[query]bool
	pending []query
	header  snapshot.Header
	objects map[known.ID]*unstructured.Unstructured
	uses    map[known.ID]use

	progress    Progress
	mutex       sync.Mutex
	done, total int
}

func newReader(ctx context.Context, config *rest.Config, progress Progress) (*reader, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	r := &reader{progress: progress, asked: map[query]bool{}, objects: map[known.ID]*unstructured.Unstructured{}, uses: map[known.ID]use{}}
	// Left to make its own, the discovery client would take no timeout for one of 32 seconds.
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	server, err := discovery.NewDiscoveryClientForConfigAndClient(config, transport)
	if err != nil {
		return nil, err
	}
	if err := withRetries(ctx, func() error {
		info, err := server.ServerVersion()
		if err == nil {
			r.header.ServerVersion = servedVersion(info)
			r.kinds, r.silent, err = discover(server)
		}
		return err
	}); err != nil {
		return nil, err
	}
	r.client, err = dynamic.NewForConfigAndClient(config, transport)
	return r, err
}

// want passes over a name that no object can have.
func (r *reader) want(q query) {
	key := query{ID: q.ID, only: q.only, use: q.use}
	if !r.asked[key] && len(rest.IsValidPathSegmentName(q.Name))+len(rest.IsValidPathSegmentName(q.Namespace)) == 0 {
		r.asked[key], r.pending = true, append(r.pending, q)
	}
}

// read answers the pending queries.
func (r *reader) read(ctx context.Context) error {
	var batches []*batch
	named := map[query]*batch{}
	for _, q := range r.pending {
		name := q.Name
		q.Name = ""
		if name == "" {
			batches = append(batches, &batch{query: q})
			continue
		}
		if named[q] == nil {
			named[q] = &batch{query: q}
			batches = append(batches, named[q])
		}
		named[q].names = append(named[q].names, name)
	}
	r.pending, r.total = nil, r.total+len(batches)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	for _, b := range batches {
		group.Go(func() error {
			defer r.advance()
			return r.answer(ctx, b)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// In order, so that an object that two queries find is always kept in the same version.
	for _, b := range batches {
		r.header.Searched, r.header.Unread = append(r.header.Searched, b.header.Searched...), append(r.header.Unread, b.header.Unread...)
		for _, object := range b.found {
			id := known.ID{GroupKind: b.GroupKind, Namespace: object.GetNamespace(), Name: object.GetName()}
			if r.objects[id] == nil {
				r.objects[id], r.uses[id] = object, b.use
			}
			r.uses[id] = max(r.uses[id], b.use)
		}
	}
	return nil
}

func (r *reader) advance() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done++
	r.progress(r.done, r.total)
}

func (r *reader) answer(ctx context.Context, b *batch) error {
	kind, served := r.kinds[b.GroupKind]
	if !served {
		if r.silent[b.Group] {
			return b.note(apierrors.NewServiceUnavailable(b.Group), b.names...)
		}
		return b.note(nil, b.names...)
	}
	client := r.client.Resource(kind.at(b.Group, b.version)).Namespace(b.Namespace)
	// Secrets are always read by name, so that no other's value leaves the cluster.
	if len(b.names) == 0 || len(b.names) > mostGets && b.GroupKind != known.Secret {
		if err := withRetries(ctx, func() error { return b.list(ctx, client) }); len(b.names) == 0 || !apierrors.IsForbidden(err) {
			return b.note(err, b.names...)
		}
	}
	for _, name := range b.names {
		err := withRetries(ctx, func() error {
			object, err := client.Get(ctx, name, metav1.GetOptions{})
			if err == nil {
				b.keep(object)
			}
			return err
		})
		if err := b.note(err, name); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) list(ctx context.Context, client dynamic.ResourceInterface) error {
	b.found = nil
	slices.Sort(b.names)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.List(ctx, options)
	})
	return pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		object := item.(*unstructured.Unstructured)
		if _, wanted := slices.BinarySearch(b.names, object.GetName()); wanted || len(b.names) == 0 && passes(object, b.only) {
			b.keep(object)
		}
		return nil
	})
}

func passes(object *unstructured.Unstructured, only snapshot.Filter) bool {
	switch only {
	case snapshot.AggregatedRoles:
		return object.Object["aggregationRule"] != nil
	case snapshot.ReconcilerBindings:
		return len(snapshot.ReconcilersOf(treeOf(object), object.GetNamespace())) > 0
	}
	return true
}

func (b *batch) keep(object *unstructured.Unstructured) {
	scrub(object)
	b.found = append(b.found, object)
}

// note records the outcome of a read. It returns an error that is neither absence nor a refusal.
func (b *batch) note(err error, names ...string) error {
	area := snapshot.Area{Group: b.Group, Kind: b.Kind, Namespace: b.Namespace, Names: names, Only: b.only}
	switch {
	case err == nil || apierrors.IsNotFound(err):
		b.header.Searched = append(b.header.Searched, area)
		return nil
	case apierrors.IsForbidden(err):
		area.Reason = "forbidden"
	// A conversion webhook or an aggregated server may be down for long.
	case (apierrors.IsServiceUnavailable(err) || apierrors.IsInternalError(err)) && !release.IsBuiltinGroup(b.Group):
		area.Reason = "unavailable"
	default:
		return fmt.Errorf("reading %s: %w", b.GroupKind, err)
	}
	b.header.Unread = append(b.header.Unread, area)
	return nil
}

func (r *reader) tree(id known.ID) *tree.Node { return treeOf(r.objects[id]) }

// ofKind returns what has been read of a kind, in order.
func (r *reader) ofKind(kind schema.GroupKind) (roots []*tree.Node) {
	var ids []known.ID
	for id := range r.objects {
		if id.GroupKind == kind {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b known.ID) int { return cmp.Compare(a.String(), b.String()) })
	for _, id := range ids {
		roots = append(roots, r.tree(id))
	}
	return roots
}

// treeOf returns nil for an object that is past a tree's limits.
func treeOf(object *unstructured.Unstructured) *tree.Node {
	root, _ := tree.From(object.Object)
	return root
}
