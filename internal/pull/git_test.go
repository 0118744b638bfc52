package pull

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/test/fakeserver"
)

func TestRevisionsOfARepository(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		t.Run(hash, func(t *testing.T) {
			fakeserver.Isolate(t)
			t.Setenv("GIT_DEFAULT_HASH", hash)
			s := fakeserver.Start(t)
			url := s.Commit("base", map[string]string{"a": "first"})
			first := s.Git("base", "rev-parse", "HEAD")
			s.Commit("base", map[string]string{"a": "tagged"})
			s.Git("base", "tag", "--annotate", "--message=release", "v1.0.0")
			s.Commit("base", map[string]string{"a": "newest"})
			// The user's own default plays no part.
			t.Setenv("GIT_DEFAULT_HASH", map[string]string{"sha1": "sha256", "sha256": "sha1"}[hash])

			for revision, want := range map[string]string{
				"": "newest", "main": "newest", "refs/tags/v1.0.0": "tagged", first: "first", first[:9]: "first",
			} {
				ref := remote.Ref{Kind: remote.Git, URL: url, Revision: revision}
				assert.Equal(t, want, pulledFile(t, ref, "a"), revision)
			}
			assert.Equal(t, "tagged", pulledFile(t, remote.Ref{Kind: remote.Git, URL: url, Version: "1.x"}, "a"))
			for _, revision := range []string{"v1.0.1", "0123456", "--dry-run", "main:other", "+main", "refs/*"} {
				assertAbsent(t, remote.Ref{Kind: remote.Git, URL: url, Revision: revision}, "no branch, tag or commit")
			}
			assertNotBlamed(t, remote.Ref{Kind: remote.Git, URL: s.URL + "/git/private.git"}, "not found")
		})
	}
}

func TestSubmodulesAreFetchedIfAsked(t *testing.T) {
	fakeserver.Isolate(t)
	s := fakeserver.Start(t)
	s.Commit("inner", map[string]string{"a": "inner"})
	addSubmodule := func(repository, address string) remote.Ref {
		modules := fmt.Sprintf("[submodule \"x\"]\npath = vendor/x\nurl = %s\n", address)
		url := s.Commit(repository, map[string]string{".gitmodules": modules})
		commit := s.Git("inner", "rev-parse", "HEAD")
		s.Git(repository, "update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor/x")
		s.Git(repository, "commit", "--message=submodule")
		return remote.Ref{Kind: remote.Git, URL: url, Submodules: true}
	}
	assert.Equal(t, "inner", pulledFile(t, addSubmodule("outer", "../inner.git"), "vendor/x/a"))
	local := addSubmodule("local", s.Git("inner", "rev-parse", "--show-toplevel"))
	assertNotBlamed(t, local, "not a local path")
	local.Submodules = false
	assert.NoError(t, pullOne(t, local).Err)
}

func TestAPulledRepositoryRunsNoFilterAndKeepsNoLinkOut(t *testing.T) {
	fakeserver.Isolate(t)
	s := fakeserver.Start(t)
	ref := remote.Ref{Kind: remote.Git, URL: s.Commit("base", map[string]string{
		".gitattributes": "* export-ignore filter=upper", "a": "a", "in": "-> a", "out": "-> " + t.TempDir(), "up": "-> ..",
	})}
	config := filepath.Join(t.TempDir(), "config")
	writeConfig(t, config, "[filter \"upper\"]\nsmudge = tr a A\n")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	assert.Equal(t, "a", pulledFile(t, ref, "in"))
	top, err := remote.Open().Find(ref)
	require.NoError(t, err)
	names, err := filepath.Glob(filepath.Join(top, "[a-z]*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(top, "a"), filepath.Join(top, "in")}, names)
	assert.Equal(t, ref.URL+"/a", remote.Shown(names[0]))
}

func TestOnlyAServerIsAGitURL(t *testing.T) {
	for _, url := range []string{
		"https://git.example.com/a.git", "ssh://git@git.example.com:22/a", "git@git.example.com:a/b.git", "work:a/b",
	} {
		assert.NoError(t, CheckGitURL(url), url)
	}
	for _, url := range []string{
		"", "/srv/a", "../a", "a", "./a:b", "file:///srv/a", "FILE:///srv/a", `C:\a`, "ext::true", "--quiet",
		"ssh://-oProxyCommand=x/a", "https://git.example.com/../a", "other://git.example.com/a",
	} {
		assert.Error(t, CheckGitURL(url), url)
	}
}
