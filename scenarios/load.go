package scenarios

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/indoubt/indoubt/relay/yamlfile"
)

// Parse reads one scenario. Errors give the name, the line and the cause.
func Parse(name string, data []byte) (Scenario, error) {
	var s Scenario
	doc, err := yamlfile.Parse(name, data, &s)
	if err != nil {
		return s, err
	}
	return s, doc.Wrap("$", s.Validate())
}

// Load reads scenario files, and every .yaml and .yml file below folders.
func Load(paths ...string) ([]Scenario, error) {
	var all []Scenario
	fileOf := map[string]string{}
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			s := Scenario{File: file}
			doc, err := yamlfile.Load(file, &s)
			if err == nil {
				err = doc.Wrap("$", s.Validate())
			}
			if other, taken := fileOf[s.Name]; err == nil && taken {
				err = doc.Errorf("$.name", "the name %q is already used by %s", s.Name, other)
			}
			if err != nil {
				return nil, err
			}
			fileOf[s.Name] = file
			all = append(all, s)
		}
	}
	return all, nil
}

func filesAt(root string) (files []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if ext := strings.ToLower(filepath.Ext(path)); err == nil && !entry.IsDir() && (ext == ".yaml" || ext == ".yml") {
			files = append(files, filepath.Join(root, path))
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml or .yml file", root)
	}
	return files, err
}

// Marshal writes a scenario as a file that Parse reads, one step to a line.
func (s Scenario) Marshal() ([]byte, error) {
	return yaml.MarshalWithOptions(s, yaml.IndentSequence(true), yaml.CustomMarshaler(func(e Expect) ([]byte, error) {
		type plain Expect
		return yaml.MarshalWithOptions(plain(e), yaml.Flow(true))
	}))
}
