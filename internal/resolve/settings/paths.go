package settings

import "slices"

// OutsideHelp is the cure for a setting whose path leads out of the repository.
const OutsideHelp = "only a flag, the environment or --config may name a path outside it"

// Paths returns the files and directories that the settings have read, those of the fleet's entries too.
func (s *Settings) Paths() []string {
	paths := slices.Concat(s.Values, s.CRDs)
	if s.Live != "" {
		paths = append(paths, s.Live)
	}
	for _, cluster := range s.Fleet {
		paths = append(paths, cluster.paths...)
		for _, entry := range cluster.Syncs {
			paths = append(paths, entry.paths...)
		}
	}
	return paths
}

// Repositories returns the paths that the settings take for a repository, or for a part of one.
func (s *Settings) Repositories() (paths []string) {
	for _, source := range s.Sources {
		paths = append(paths, source.Path)
	}
	for _, source := range s.CRDSources {
		if path, isLocal := source.LocalPath(); isLocal {
			paths = append(paths, path)
		}
	}
	for _, cluster := range s.Fleet {
		for _, entry := range cluster.Syncs {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}
