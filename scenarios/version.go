package scenarios

import (
	"cmp"
	"runtime/debug"
)

// version is set by the linker in a release build.
var version string

// Version returns indoubt's version, and its commit where the build knows it.
func Version() string {
	const module, shortCommit = "github.com/indoubt/indoubt", 12
	info, ok := debug.ReadBuildInfo()
	if version != "" || !ok {
		return cmp.Or(version, "unknown")
	}
	for _, dep := range info.Deps {
		if dep.Path == module {
			return dep.Version // a user's own suite, whose commit is not indoubt's
		}
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return info.Main.Version + " commit " + setting.Value[:min(len(setting.Value), shortCommit)]
		}
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
