package discover

import (
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/workspace"
)

// joinNested puts the loose files of a directory and of its subdirectories in one cluster, where they show that one
// sync applies them all: their syncs wait for each other across directories, and no two have the same name.
// Such a sync is often declared outside the repository, as by Terraform.
func (s *search) joinNested(entries []*entry) {
	var loose []*entry
	dirs := workspace.Scope{}
	for _, e := range entries {
		if e.form == looseFile && s.bootstrapper(e) != "" {
			loose, dirs[filepath.Dir(e.path)] = append(loose, e), true
		}
	}
	byTop := map[string][]*entry{}
	for _, e := range loose {
		top := ""
		for dir := range workspace.Upward(e.path) {
			if dirs[dir] {
				top = dir
			}
		}
		byTop[top] = append(byTop[top], e)
	}
	for top, below := range byTop {
		if s.isOneCluster(below) {
			for _, e := range below {
				e.clusterDir = top
			}
		}
	}
}

func (s *search) isOneCluster(entries []*entry) bool {
	dirOf := map[known.ID]string{}
	waitsFor := map[string][]known.ID{}
	for _, e := range entries {
		dir := filepath.Dir(e.path)
		for _, object := range s.declared[e.path] {
			id := known.ID{GroupKind: object.GroupKind(), Namespace: object.Namespace, Name: object.Name}
			if other, isTaken := dirOf[id]; isTaken && other != dir {
				return false
			}
			dirOf[id] = dir
			if dependencies := followerOf(object).Dependencies; dependencies != nil {
				waitsFor[dir] = append(waitsFor[dir], dependencies(object)...)
			}
		}
	}
	for dir, ids := range waitsFor {
		if slices.ContainsFunc(ids, func(id known.ID) bool { return dirOf[id] != "" && dirOf[id] != dir }) {
			return true
		}
	}
	return false
}
