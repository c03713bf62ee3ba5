package reports

import (
	"os"
	"os/exec"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/reports/history"
)

func TestOriginFromTheEnvironment(t *testing.T) {
	for name, c := range map[string]struct {
		env  map[string]string
		want history.Origin
	}{
		"nothing": {},
		"GitHub": {map[string]string{
			"GITHUB_SERVER_URL": "https://git.example", "GITHUB_REPOSITORY": "bank/hub", "GITHUB_RUN_ID": "5",
			"GITHUB_SHA": "abc", "GITHUB_ACTOR": "bot", "GITHUB_REF": "refs/pull/12/merge",
		}, history.Origin{Commit: "abc", Operator: "bot", CIURL: "https://git.example/bank/hub/actions/runs/5", Change: "https://git.example/bank/hub/pull/12"}},
		"GitLab": {map[string]string{
			"CI_COMMIT_SHA": "abc", "GITLAB_USER_LOGIN": "bot", "CI_PIPELINE_URL": "https://git.example/p/-/pipelines/5",
			"CI_MERGE_REQUEST_PROJECT_URL": "https://git.example/p", "CI_MERGE_REQUEST_IID": "3",
		}, history.Origin{Commit: "abc", Operator: "bot", CIURL: "https://git.example/p/-/pipelines/5", Change: "https://git.example/p/-/merge_requests/3"}},
		"Jenkins, overridden": {
			map[string]string{"GIT_COMMIT": "abc", "BUILD_URL": "https://ci.example/job/5/", "CHANGE_URL": "x", "INDOUBT_CHANGE": "CHG-1", "INDOUBT_COMMIT": "def"},
			history.Origin{Commit: "def", CIURL: "https://ci.example/job/5/", Change: "CHG-1"},
		},
	} {
		if got := originFrom(func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestOriginMasksCredentials(t *testing.T) {
	for given, want := range map[string]string{
		"https://bot:hunter2@ci.example/5":       "https://***@ci.example/5",
		"https://t0ken@ci.example/5":             "https://***@ci.example/5",
		"see https://bot:p@ss/word@ci.example/5": "see https://***@ci.example/5",
		"https://ci.example/5?token=t0ken&tab=1": "https://ci.example/5?token=***&tab=1",
		"https://ci.example/@team/5":             "https://ci.example/@team/5",
		"https://ci.example:8443/job/a@2/5":      "https://ci.example:8443/job/a@2/5",
	} {
		if got := originFrom(func(string) string { return given }).CIURL; got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestOriginFromGit(t *testing.T) {
	tool := needs.Tool(t, "git")
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	script := `echo 1 > f && "$0" init -q && "$0" add f && "$0" -c user.name=test -c user.email=test@example.com commit -qm first`
	if out, err := exec.Command("sh", "-c", script, tool).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	clean := withCheckout(t.Context(), history.Origin{})
	if err := os.WriteFile("f", []byte("changed"), 0o666); err != nil {
		t.Fatal(err)
	}
	if changed := withCheckout(t.Context(), history.Origin{}); len(clean.Commit) < 40 || clean.Modified || changed.Commit != clean.Commit || !changed.Modified {
		t.Errorf("clean: %+v; changed: %+v", clean, changed)
	}
	if err := os.WriteFile(".git/index", []byte("damaged"), 0o666); err != nil {
		t.Fatal(err)
	}
	if unknown := withCheckout(t.Context(), history.Origin{}); unknown != (history.Origin{}) {
		t.Errorf("with no status from git: %+v", unknown)
	}
}
