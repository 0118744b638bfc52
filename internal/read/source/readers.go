package source

import (
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// KptfileName is the name of the file that makes a directory a kpt package.
const KptfileName = "Kptfile"

// HabitsOf returns how the applier reads a document.
func HabitsOf(applier settings.Applier) manifest.Habits {
	switch applier {
	case settings.Kpt:
		return manifest.Habits{Dialect: tree.YAML12}
	case settings.Server:
		return manifest.Habits{ItemsInherit: true}
	default:
		return manifest.Habits{AnyKindIsList: true, TextAfterDashes: true}
	}
}

// Reads reports whether the applier reads the file. An applier not yet known may read any.
func Reads(applier settings.Applier, file *manifest.File) bool {
	if file.Handed {
		return true
	}
	parts := strings.Split(file.Name, "/")
	switch applier {
	case settings.Kpt:
		return !file.IsJSON() && !file.KrmIgnored
	case settings.Server:
		return !IsKptfile(file) && !slices.ContainsFunc(parts, isHidden)
	case settings.ConfigSync:
		return !IsKptfile(file) && !slices.ContainsFunc(parts, func(part string) bool {
			return part == ".github" || part == ".gitlab" || part == ".gitlab-ci.yml"
		})
	default:
		return true
	}
}

// IsKptfile goes by the file's name.
func IsKptfile(file *manifest.File) bool { return path.Base(file.Name) == KptfileName }

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) || path.Base(name) == KptfileName
}
