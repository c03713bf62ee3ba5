// Package catalog holds the scenarios that are built into indoubt, one to a file.
package catalog

import (
	"embed"
	"io/fs"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

//go:embed */*.yaml
var files embed.FS

// Of returns the catalogue for a kind of system, in order of name.
func Of(kind history.Kind) ([]scenarios.Scenario, error) {
	paths, err := fs.Glob(files, string(kind)+"/*.yaml")
	if err != nil {
		return nil, err
	}
	all := make([]scenarios.Scenario, len(paths))
	for i, path := range paths {
		data, err := files.ReadFile(path)
		if err == nil {
			all[i], err = scenarios.Parse(path, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Source returns the file of one scenario, as a start for a user's own.
func Source(kind history.Kind, name string) ([]byte, error) {
	return files.ReadFile(string(kind) + "/" + name + ".yaml")
}

// Or returns the scenarios in files and folders or, without any, the catalogue.
func Or(kind history.Kind, paths []string) ([]scenarios.Scenario, error) {
	if len(paths) > 0 {
		return scenarios.Load(paths...)
	}
	return Of(kind)
}
