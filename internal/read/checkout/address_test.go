package checkout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/read/checkout"
)

func TestSpellingsOfOneRepository(t *testing.T) {
	groups := [][]string{
		{"https://github.com/team/fleet", "https://token@www.github.com/Team/Fleet.git/", "git@github.com:team/fleet.git", "ssh://git@ssh.github.com:443/team/fleet", "github.com/team/fleet"},
		{"https://github.com/team/fleet-apps"},
		{"https://gitlab.com/team/fleet"},
		{"https://team@dev.azure.com/team/shop/_git/fleet", "git@ssh.dev.azure.com:v3/team/shop/fleet"},
		{"https://git.example.com/scm/ops/fleet.git", "ssh://git@git.example.com:7999/ops/fleet.git"},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, url := range group {
				a, isURL := checkout.ParseAddress(url)
				b, _ := checkout.ParseAddress(others[0])
				assert.True(t, isURL, url)
				assert.Equal(t, i == j, a.Same(b), "%s and %s", url, others[0])
			}
		}
	}
}

func TestAnAliasIsAnyHost(t *testing.T) {
	alias, _ := checkout.ParseAddress("git@work:team/fleet.git")
	hosted, _ := checkout.ParseAddress("https://github.com/team/fleet")
	assert.True(t, alias.Same(hosted))
}

func TestPathsAndPlaceholdersAreNoAddress(t *testing.T) {
	for _, text := range []string{"", "/srv/git/fleet.git", "../fleet", `C:\fleet`, "file:///srv/fleet", "https://${HOST}/fleet", "https://github.com/{{ .repo }}", "git-repo"} {
		_, isURL := checkout.ParseAddress(text)
		assert.False(t, isURL, text)
	}
}
