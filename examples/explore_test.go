package examples_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/indoubt/indoubt/fixtures/defects"
	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/explore"
)

// These search through the binary, which is many times as fast as a test under the race detector.

var socketsFlag = flag.String("sockets", "^(library-resends|no-unique-key)$", "the defects that explore must find on real sockets")

// findsAndShrinks requires one short finding, which fails on the defect and passes on the correct system.
func findsAndShrinks(t *testing.T, defect defects.Defect, flags ...string) {
	ref, out := defects.Prefix+defect.Name, t.TempDir()
	search := command(t, append([]string{"explore", "--target", ref, "--first", "--schedules", "3000", "--budget", "6m", "--out", out}, flags...)...)
	began := time.Now()
	search.out = out
	broken := search.exits(exitViolation).report().broken()
	// The correct pipeline polls and a defect does not, so a pass of the former is not proof enough.
	// A pipeline's schedules have no expectations, and there another check has to show the mistake.
	if defect.Kind == history.KindIngest && defect.Check != checks.Unexpected && !slices.Contains(broken, string(defect.Check)) {
		t.Errorf("it found %v, and the mistake breaks %s", broken, defect.Check)
	}
	found, err := scenarios.Load(filepath.Join(out, "findings"))
	if err != nil || len(found) != 1 || len(found[0].Steps) > 5 {
		t.Fatalf("it found %+v, %v", found, err)
	}
	t.Logf("%s, %d steps, in %.1f s", found[0].Name, len(found[0].Steps), time.Since(began).Seconds())
	seed := regexp.MustCompile(`again: indoubt run .* --seed (\d+)`).FindStringSubmatch(search.output.String())[1]
	flags = append(flags, "--seed", seed, "--repeat", strconv.Itoa(explore.Trials), found[0].File)
	runCommand(t, ref, flags...).exits(exitViolation)
	runCommand(t, "builtin:"+string(defect.Kind), flags...).exits(exitPass)
}

func TestExploreFindsEveryRelayDefectInVirtualTime(t *testing.T) {
	for _, defect := range defects.All() {
		if defect.Kind == history.KindRelay {
			t.Run(defect.Name, func(t *testing.T) {
				t.Parallel()
				findsAndShrinks(t, defect, "--sim")
			})
		}
	}
}

func TestExploreFindsDefectsOnSockets(t *testing.T) {
	chosen := regexp.MustCompile(*socketsFlag)
	for _, defect := range defects.All() {
		if chosen.MatchString(defect.Name) {
			t.Run(defect.Name, func(t *testing.T) {
				t.Parallel()
				if defect.Kind == history.KindIngest {
					servicetest.NeedPostgres(t)
				}
				findsAndShrinks(t, defect)
			})
		}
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

// BenchmarkExplorePython gives the schedules that a search judges in a second, from start to exit.
func BenchmarkExplorePython(b *testing.B) {
	needs.Tool(b, "python3")
	schedules := 0
	for b.Loop() {
		out := b.TempDir()
		search := command(b, "explore", "--target", pythonRelay, "--budget", "20s", "--out", out)
		search.out = out
		schedules += search.exits(exitPass).report().Schedules
	}
	b.ReportMetric(float64(schedules)/b.Elapsed().Seconds(), "schedules/s")
}
