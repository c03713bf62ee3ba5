package indoubt_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestImportsRunOneWay holds the directions of docs/architecture.md, through indirect imports too.
func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/indoubt/indoubt/"
	forbidden := map[string]string{
		`^reports`:  `^(relay|ingest|fixtures|chaos|scenarios)`,
		`^relay`:    `^(ingest|fixtures|chaos|scenarios|reports)`,
		`^ingest`:   `^(relay|fixtures|chaos|scenarios|reports)`,
		`^chaos`:    `^(relay|ingest|fixtures|scenarios)`,
		`^fixtures`: `^(chaos|scenarios)`,
		`^scenarios(/specs|/catalog|/explore|/simulate)?$`: `^(relay$|ingest|fixtures/(builtin|defects))`,
		`^cmd`: `^github.com/onsi/`,
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for from, to := range forbidden {
		importer, imported, matched := regexp.MustCompile(from), regexp.MustCompile(to), false
		for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "")) {
			packages := strings.Fields(line)
			if !importer.MatchString(packages[0]) {
				continue
			}
			matched = true
			for _, dependency := range packages[1:] {
				if imported.MatchString(dependency) {
					t.Errorf("%s depends on %s", packages[0], dependency)
				}
			}
		}
		if !matched {
			t.Errorf("no package matches %s", from)
		}
	}
}
