package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/runfn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/support/store"
)

// The annotations by which kustomize and a plugin tell each other of an object.
const (
	idAnnotation       = "kustomize.config.k8s.io/id"
	hashAnnotation     = "kustomize.config.k8s.io/needs-hash"
	behaviorAnnotation = "kustomize.config.k8s.io/behavior"
)

// program is a plugin that is not built in: a KRM function, or an executable in the plugin home.
type program struct {
	b       *build
	helpers *resmap.PluginHelpers
	config  []byte
}

// Config implements resmap.Configurable.
func (p *program) Config(helpers *resmap.PluginHelpers, config []byte) error {
	p.helpers, p.config = helpers, config
	return nil
}

// Generate implements resmap.Generator.
func (p *program) Generate() (resmap.ResMap, error) {
	generated, err := p.run(nil)
	if err != nil {
		return nil, err
	}
	for _, r := range generated.Resources() {
		if err := takeGeneratorOptions(r); err != nil {
			return nil, err
		}
	}
	return generated, nil
}

// takeGeneratorOptions follows and removes the annotations by which a plugin asks for a hash or a merge.
func takeGeneratorOptions(r *resource.Resource) error {
	annotations := r.GetAnnotations()
	behavior := types.NewGenerationBehavior(annotations[behaviorAnnotation])
	hashed, err := strconv.ParseBool(cmp.Or(annotations[hashAnnotation], "false"))
	if err = cmp.Or(err, dropAnnotations(r, hashAnnotation, behaviorAnnotation)); err != nil {
		return err
	}
	if hashed {
		r.EnableHashSuffix()
	}
	r.SetBehavior(behavior)
	return nil
}

// transform replaces the objects with those that the program returns. Those that keep their identity keep their order.
func (p *program) transform(b *build, a *accumulator) error {
	input := resMapOf(a.objects).DeepCopy()
	for _, r := range input.Resources() {
		id, err := yaml.Marshal(r.CurId())
		if err = cmp.Or(err, r.PipeE(yaml.SetAnnotation(idAnnotation, string(id)))); err != nil {
			return err
		}
	}
	text, err := input.AsYaml()
	if err != nil {
		return err
	}
	output, err := p.run(text)
	if err != nil {
		return err
	}
	returned := map[identity]*resource.Resource{}
	for _, r := range output.Resources() {
		if err := dropAnnotations(r, idAnnotation); err != nil {
			return err
		}
		returned[identityOf(r.CurId())] = r
	}
	var objects []*object
	for _, o := range a.objects {
		if id := identityOf(o.CurId()); returned[id] != nil {
			o.Resource, objects = returned[id], append(objects, o)
			delete(returned, id)
		}
	}
	record(b.step(Program), objects...)
	for _, r := range output.Resources() {
		if returned[identityOf(r.CurId())] != nil {
			objects = append(objects, b.newObject(r, Source{Step: b.step(Program)}))
		}
	}
	a.objects, a.identities = objects, nil
	return nil
}

// errNotRun ends a build that must not start a plugin.
var errNotRun = errors.New("the plugin was not run")

// run starts the program only once for the same input, though a kustomization may be built several times over:
// to find its charts, and to trace a finding.
func (p *program) run(input []byte) (resmap.ResMap, error) {
	key := store.Sum(fmt.Appendf(nil, "%q %q %q", p.helpers.Loader().Root(), p.config, input))
	output, known := p.b.PluginOutputs[key]
	if !known {
		if len(p.b.wanted) > 0 || p.b.History != NoHistory {
			return nil, errNotRun
		}
		var err error
		if output, err = p.execute(input); err != nil {
			return nil, err
		}
		p.b.PluginOutputs[key] = output
	}
	if err := checkLimits(output); err != nil {
		return nil, err
	}
	return p.helpers.ResmapFactory().NewResMapFromBytes(output)
}

func (p *program) execute(input []byte) ([]byte, error) {
	config, err := yaml.Parse(string(p.config))
	if err != nil {
		return nil, err
	}
	function, err := runtimeutil.GetFunctionSpec(config)
	if err != nil {
		return nil, err
	}
	if function != nil {
		return p.runFunction(config, function, input)
	}
	return p.runExecutable(config, input)
}

func (p *program) runFunction(config *yaml.RNode, function *runtimeutil.FunctionSpec, input []byte) ([]byte, error) {
	for _, mount := range function.Container.StorageMounts {
		if !filepath.IsLocal(cmp.Or(mount.Src, ".")) {
			return nil, fmt.Errorf("a function may not mount %s, which is outside the kustomization's directory", mount.Src)
		}
	}
	// A generator is handed its own config, which as local config is dropped at the end.
	if err := config.PipeE(yaml.SetAnnotation(konfig.IgnoredByKustomizeAnnotation, "true")); err != nil {
		return nil, err
	}
	if input == nil {
		input = []byte(config.MustString())
	}
	var output bytes.Buffer
	err := runfn.RunFns{
		Functions: []*yaml.RNode{config}, Input: bytes.NewReader(input), Output: &output, EnableExec: true, WorkingDir: p.helpers.Loader().Root(),
	}.Execute()
	if err != nil {
		return nil, fmt.Errorf("the function failed: %w", err)
	}
	return output.Bytes(), nil
}

// maxVariable is the longest variable that Linux lets a process have.
const maxVariable = 128<<10 - 1

func (p *program) runExecutable(config *yaml.RNode, input []byte) ([]byte, error) {
	home, err := konfig.DefaultAbsPluginHome(filesys.MakeFsOnDisk())
	if err != nil {
		return nil, err
	}
	args, err := p.arguments()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "knvet-plugin-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if _, err = file.Write(p.config); cmp.Or(err, file.Close()) != nil {
		return nil, fmt.Errorf("writing %s", file.Name())
	}
	kind := resid.GvkFromNode(config)
	cmd := exec.Command(filepath.Join(home, kind.Group, kind.Version, strings.ToLower(kind.Kind), kind.Kind), append([]string{file.Name()}, args...)...)
	cmd.Dir, cmd.Stdin = p.helpers.Loader().Root(), bytes.NewReader(input)
	cmd.Env = append(os.Environ(), "KUSTOMIZE_PLUGIN_CONFIG_ROOT="+cmd.Dir)
	if variable := "KUSTOMIZE_PLUGIN_CONFIG_STRING=" + string(p.config); len(variable) <= maxVariable {
		cmd.Env = append(cmd.Env, variable)
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the plugin %s failed: %w", kind.Kind, err)
	}
	return output, nil
}

// arguments returns those that the config gives the executable.
func (p *program) arguments() ([]string, error) {
	var config struct {
		Line string `yaml:"argsOneLiner"`
		File string `yaml:"argsFromFile"`
	}
	if err := yaml.Unmarshal(p.config, &config); err != nil {
		return nil, err
	}
	args, err := shlex.Split(config.Line)
	if err != nil {
		return nil, fmt.Errorf("argsOneLiner does not parse: %w", err)
	}
	if config.File == "" {
		return args, nil
	}
	data, err := p.helpers.Loader().Load(config.File)
	for line := range strings.SplitSeq(string(data), "\n") {
		if line = strings.TrimLeft(line, " "); line != "" {
			args = append(args, line)
		}
	}
	return args, err
}

func dropAnnotations(r *resource.Resource, keys ...string) error {
	annotations := r.GetAnnotations()
	for _, key := range keys {
		delete(annotations, key)
	}
	return r.SetAnnotations(annotations)
}
