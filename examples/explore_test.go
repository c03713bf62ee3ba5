package examples_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

// These search through the binary, which is many times as fast as a test under the race detector.

func TestExploreFindsAndShrinksEveryRelayDefect(t *testing.T) {
	for _, defect := range defects.All() {
		if defect.Kind != history.KindRelay {
			continue
		}
		t.Run(defect.Name, func(t *testing.T) {
			t.Parallel()
			ref, out := defects.Prefix+defect.Name, t.TempDir()
			search := command(t, "explore", "--target", ref, "--sim", "--first", "--schedules", "3000", "--budget", "5m", "--out", out).exits(exitViolation)
			found, err := scenarios.Load(filepath.Join(out, "findings"))
			if err != nil || len(found) != 1 || len(found[0].Steps) > 5 {
				t.Fatalf("it found %+v, %v", found, err)
			}
			seed := regexp.MustCompile(`again: .* --seed (\d+)`).FindStringSubmatch(search.output.String())[1]
			runCommand(t, ref, "--sim", "--seed", seed, found[0].File).exits(exitViolation)
			runCommand(t, "builtin:relay", "--sim", "--seed", seed, found[0].File).exits(exitPass)
		})
	}
}

func TestTheCatalogueMissesThreeDefectsThatTakeTwoFaults(t *testing.T) {
	t.Parallel()
	missed := 0
	for _, defect := range defects.All() {
		if len(defect.Scenarios) == 0 {
			runCommand(t, defects.Prefix+defect.Name, "--sim").exits(exitPass)
			missed++
		}
	}
	if missed != 3 {
		t.Errorf("%d defects are left to the search", missed)
	}
}

func TestACommandCannotBeSimulated(t *testing.T) {
	t.Parallel()
	runCommand(t, hubTargetFile(t), "--sim").exits(exitUsage).says("--sim")
}
