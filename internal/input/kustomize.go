package input

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

var kustomizationNames = konfig.RecognizedKustomizationFileNames()

// render replaces the manifests under each kustomization by what it builds. One that another builds on is a base,
// and is never judged without its patches.
func render(files []found, folders []string) ([]File, error) {
	builds := make([]*build, len(folders))
	read, bases := map[string]bool{}, map[string]bool{}
	for i, folder := range folders {
		builds[i] = newBuild(folder)
		for _, path := range builds[i].read {
			read[path] = true
			if dir := filepath.Dir(path); dir != builds[i].root && slices.Contains(kustomizationNames, filepath.Base(path)) {
				bases[dir] = true
			}
		}
	}
	var out []File
	for _, b := range builds {
		if b.err != nil && (!bases[b.root] || !slices.ContainsFunc(builds, func(other *build) bool { return !bases[other.root] })) {
			return nil, b.err
		}
		if !bases[b.root] {
			out = append(out, b.output)
		}
	}
	for _, f := range files {
		// Kustomize would not deploy a manifest that it does not list, but Azure's exports may lie beside it.
		unlisted := slices.ContainsFunc(builds, func(b *build) bool { return filepath.Dir(f.path) == b.root }) && kubernetesObject.Match(f.Data)
		if !read[f.path] && !unlisted {
			out = append(out, f.File)
		}
	}
	return out, nil
}

var kubernetesObject = regexp.MustCompile(`(?m)^apiVersion:`)

// build is one run of Kustomize on the local disk, which notes what it reads.
type build struct {
	filesys.FileSystem
	folder, root string
	read         []string
	output       File
	err          error
}

func newBuild(folder string) *build {
	b := &build{FileSystem: filesys.MakeFsOnDisk(), folder: folder, root: realPath(folder)}
	b.output = File{Name: folder, rendered: true}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(b, b.root)
	if err == nil {
		b.output.Data, err = resources.AsYaml()
	}
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("%s: the kustomization does not build: %w", folder, err)
	}
	return b
}

// ReadFile gives Kustomize a file, within nodefit's limits and in UTF-8.
func (b *build) ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	relative, _ := filepath.Rel(b.root, path)
	f := File{Name: filepath.Join(b.folder, relative)}
	if f.Data, err = readLimited(file, f.Name, 0); err != nil {
		return nil, err
	}
	b.read = append(b.read, realPath(path))
	kustomization := slices.Contains(kustomizationNames, filepath.Base(path))
	if !kustomization && !meantAsInput(path, f.Data[:min(len(f.Data), 4096)]) {
		return f.Data, nil
	}
	documents, err := f.Documents()
	for _, n := range documents {
		o := manifest.Object{Node: n, File: f.Name}
		if kustomization || o.APIVersion() == "builtin" {
			err = cmp.Or(err, localOnly(o))
		} else if o.Kind() != "" {
			b.output.origins = append(b.output.origins, o)
		}
	}
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return nil, err
	}
	text, _, err := Decode(f.Data)
	return text, err
}

var remote = regexp.MustCompile(`(?i)://|^(?:git::|gh:|[\w.-]+@|github\.com[/:])`)

// localOnly refuses a kustomization that would make Kustomize fetch something.
func localOnly(o manifest.Object) error {
	var paths []*doc.Node
	o.Node.Find(func(n *doc.Node) bool {
		for _, key := range []string{"resources", "bases", "components", "crds", "configurations", "generators", "transformers",
			"validators", "patchesStrategicMerge", "path", "paths", "files", "envs", "env", "targetFilePath"} {
			paths = append(append(paths, n.Get(key)), n.Get(key).Elements()...)
		}
		return false
	})
	for _, path := range paths {
		inline := strings.Contains(path.Str(), "\n")
		if remote.MatchString(path.Str()) && (!inline || strings.Contains(path.Str(), "builtin")) {
			return finding.Place{File: o.File, Line: int(path.Line)}.Errorf(
				"%q is remote, and nodefit renders local files only; pipe it in instead: kustomize build DIR | nodefit check -", path.Str())
		}
	}
	return nil
}

// originsOf finds the documents that a rendered object came from. Kustomize may have added to their name.
func originsOf(o manifest.Object, candidates []manifest.Object) []manifest.Object {
	var origins []manifest.Object
	longest := 1
	for _, c := range candidates {
		if c.Kind() != o.Kind() || !strings.Contains(o.Name(), c.Name()) || len(c.Name()) < longest {
			continue
		}
		if len(c.Name()) > longest {
			origins, longest = nil, len(c.Name())
		}
		origins = append(origins, c)
	}
	return origins
}
