package reports_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/indoubt/indoubt/reports"
)

func files(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got := files(t, dir); !slices.Equal(got, want) {
		t.Fatalf("the folder has %q, want %q", got, want)
	}
}

func twoFindings() []reports.Finding {
	return []reports.Finding{{Name: "a.yaml", YAML: []byte("name: a\n")}, {Name: "b.yaml", YAML: []byte("name: b\n")}}
}

func TestPrepareRemovesOnlyOurOwnFiles(t *testing.T) {
	dir := write(t, mixed(), reports.Options{Key: newKey(t), Findings: twoFindings()})
	wantFiles(t, dir, "findings/a.yaml", "findings/b.yaml", "history.jsonl", "indoubt.intoto.jsonl", "junit.xml", "report.html", "report.json", "summary.md")
	put(t, dir, "notes.txt", "mine")
	put(t, dir, "findings/copy.yaml", read(t, dir, "findings/a.yaml"))
	put(t, dir, "findings/b.yaml", read(t, dir, "findings/b.yaml")+"about: edited\n")
	must(t, reports.Prepare(dir))
	wantFiles(t, dir, "findings/b.yaml", "findings/copy.yaml", "notes.txt")

	if _, err := reports.Write(dir, mixed(), reports.Options{Findings: twoFindings()}); err == nil {
		t.Error("an edited finding was overwritten")
	}
	wantFiles(t, dir, "findings/b.yaml", "findings/copy.yaml", "notes.txt")
	if got, want := reports.FindingPath(dir, "b.yaml"), filepath.Join(dir, "findings/b.2.yaml"); got != want {
		t.Errorf("the free path is %s, want %s", got, want)
	}
}

func TestRunningAFindingKeepsTheFindings(t *testing.T) {
	dir := write(t, mixed(), reports.Options{Findings: twoFindings()})
	rec := record(passing("a"))
	rec.Run.Files = []string{filepath.Join(dir, "findings/a.yaml")}
	must(t, reports.Prepare(dir, rec.Run.Files...))
	wantFiles(t, dir, "findings/a.yaml", "findings/b.yaml")
	_, err := reports.Write(dir, rec, reports.Options{})
	must(t, err)
	if got := holds(t, dir, nil).Uncovered; len(got) != 2 {
		t.Errorf("verify names %q as no part of the report", got)
	}
	must(t, reports.Prepare(dir))
	wantFiles(t, dir)
}

func TestAFileInTheWayStaysAndTheStaleReportGoes(t *testing.T) {
	for _, name := range []string{"report.json", "history.jsonl", "junit.xml", "summary.md", "report.html", "indoubt.intoto.jsonl"} {
		dir := write(t, record(passing("a")), reports.Options{})
		put(t, dir, name, "# How we use indoubt")
		if err := reports.Prepare(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("with a foreign %s: %v", name, err)
		}
		if _, err := reports.Write(dir, mixed(), reports.Options{}); err == nil || read(t, dir, name) != "# How we use indoubt" {
			t.Errorf("a foreign %s was overwritten", name)
		}
		// Without report.json, nothing shows that the others are unedited.
		if left := slices.DeleteFunc(files(t, dir), func(file string) bool {
			return name == "report.json" && strings.HasSuffix(file, ".edited")
		}); !slices.Equal(left, []string{name}) {
			t.Errorf("with a foreign %s, the folder has %q", name, left)
		}
	}
}

func TestAnEditedFileIsSetAside(t *testing.T) {
	for _, name := range []string{"report.json", "history.jsonl", "junit.xml", "summary.md", "report.html", "indoubt.intoto.jsonl"} {
		dir := t.TempDir()
		for _, aside := range []string{name + ".edited", name + ".edited.2"} {
			_, err := reports.Write(dir, record(passing("a")), reports.Options{Key: newKey(t)})
			must(t, err)
			edited := read(t, dir, name) + "note\n"
			put(t, dir, name, edited)
			must(t, reports.Prepare(dir))
			if read(t, dir, aside) != edited {
				t.Errorf("%s lacks the edit", aside)
			}
		}
		wantFiles(t, dir, name+".edited", name+".edited.2")
	}
	dir := write(t, mixed(), reports.Options{})
	put(t, dir, "report.json", strings.Replace(read(t, dir, "report.json"), "payments team", "Ann", 1))
	must(t, reports.Prepare(dir))
	wantFiles(t, dir, "report.json.edited")
}

func TestPrepareRefusesWhatIsNoFolder(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "file", "")
	for _, out := range []string{filepath.Join(dir, "file"), filepath.Join(dir, "file", "below"), ""} {
		if reports.Prepare(out) == nil {
			t.Errorf("%q was accepted", out)
		}
	}
}

func TestAFindingCannotLeaveItsFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := reports.Write(dir, mixed(), reports.Options{Findings: []reports.Finding{{Name: "../x.yaml"}}}); err == nil {
		t.Error("the name was accepted")
	}
	wantFiles(t, dir)
}

func TestRunsAtOnceDoNotMix(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for i := range 8 {
		rec, opts := mixed(), reports.Options{}
		if i%2 == 0 {
			rec, opts.Key = record(passing("a")), newKey(t)
		}
		runs.Go(func() {
			if err := reports.Prepare(dir); err != nil {
				t.Error(err)
			}
			if _, err := reports.Write(dir, rec, opts); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	holds(t, dir, nil)
}
