package rules

import (
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Audience says for which appliers a rule runs.
type Audience uint8

const (
	// EveryApplier is the default.
	EveryApplier Audience = iota
	// KptAndConfigSync share an inventory, ordering and lifecycle annotations.
	KptAndConfigSync
	// KptOnly is for kpt live apply.
	KptOnly
	// ConfigSyncSource is what Config Sync refuses in a source. Where kpt is
	// only inferred, Config Sync may yet be the applier, so the rule warns.
	ConfigSyncSource
	// ConfigSyncOnly means nothing under another applier.
	ConfigSyncOnly
	// HierarchyOnly is for a Config Sync source in the hierarchy format.
	HierarchyOnly
)

func (a Audience) String() string {
	return [...]string{
		"every applier", "kpt and Config Sync", "kpt", "Config Sync; a warning where kpt is inferred",
		"Config Sync", "Config Sync's hierarchy format",
	}[a]
}

func (a Audience) includes(t *target.Target) bool {
	switch a {
	case KptAndConfigSync:
		return t.Applier != settings.Server
	case KptOnly:
		return t.Applier == settings.Kpt
	case ConfigSyncSource:
		return t.Applier == settings.ConfigSync || t.Applier == settings.Kpt && t.Inferred
	case ConfigSyncOnly:
		return t.Applier == settings.ConfigSync
	case HierarchyOnly:
		return t.Format == settings.Hierarchy
	default:
		return true
	}
}

// Reach says how much of an apply an error stops.
type Reach uint8

const (
	// Unsaid leaves it to the message.
	Unsaid Reach = iota
	// OneObject is refused by the API server, and the rest applied.
	OneObject
	// WholePackage is refused by the applier before anything is sent.
	WholePackage
)

func (r Reach) effect(applier settings.Applier) string {
	switch {
	case r == Unsaid:
		return ""
	case r == OneObject || applier == settings.Server:
		return "the apply of this object would fail"
	case applier == settings.Kpt:
		return "kpt live apply would stop and apply nothing"
	default:
		return "Config Sync would refuse the whole commit"
	}
}
