package kustomize

import (
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// KSOPS is a generator that only decrypts manifests. A build that may not run it reads them as they are,
// so that all but their encrypted values is checked.

// encryptedFiles stands for the plugin.
type encryptedFiles struct{ config *object }

// Config implements resmap.Configurable.
func (encryptedFiles) Config(*resmap.PluginHelpers, []byte) error { return nil }

// isKSOPS reports whether a plugin's config is one that knvet can stand in for.
func isKSOPS(config *object) bool {
	isOfKSOPS := strings.HasPrefix(config.GetApiVersion(), "viaduct.ai/") && config.GetKind() == "ksops"
	return isOfKSOPS && config.Field("files") != nil && config.Field("secretFrom") == nil
}

// readEncrypted adds the objects of the files that a config of KSOPS names.
func (l *layer) readEncrypted(a *accumulator, config *object) error {
	// Only this build knows that it has ciphertext, so no base above this may be reused.
	l.b.external++
	l.b.readsCiphertext = true
	for _, name := range config.Field("files").Value.Content() {
		var read accumulator
		l.b.follow(config.source.Place)
		if err := l.include(&read, name.Value); err != nil {
			return err
		}
		for _, o := range read.objects {
			if err := l.addDecrypted(a, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *layer) addDecrypted(a *accumulator, o *object) error {
	if strings.HasPrefix(o.GetKind(), "ENC[") || strings.HasPrefix(o.GetName(), "ENC[") {
		return l.b.use(false, NeedsExec, "ksops")
	}
	if err := o.PipeE(yaml.Clear("sops")); err != nil {
		return err
	}
	if err := takeGeneratorOptions(o.Resource); err != nil {
		return err
	}
	if o.Behavior() == types.BehaviorMerge || o.Behavior() == types.BehaviorReplace {
		return l.b.absorb(a, o.source.Step, resMapOf([]*object{o}))
	}
	return a.add([]*object{o})
}
