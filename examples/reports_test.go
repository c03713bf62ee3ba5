package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
)

func TestShardsAreMergedSignedAndVerified(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	keys := exec.CommandContext(t.Context(), "sh", "-c",
		`"$0" genpkey -algorithm ed25519 -out key.pem && "$0" pkey -in key.pem -pubout -out public.pem`, needs.Tool(t, "openssl"))
	keys.Dir = dir
	if output, err := keys.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	indoubt := func(args ...string) *invocation {
		run := command(t, args...)
		run.Dir = dir
		return run
	}
	shard := func(part, out string) *invocation {
		return indoubt("run", "--sim", "--target", "defect:library-resends", "--only", "^(healthy|reply-lost-after-commit)$", "--shard", part, "--out", out)
	}
	shard("1/2", "one").exits(exitPass).says("part 1 of 2")
	shard("2/2", "two").exits(exitViolation)

	indoubt("merge", "one", "--out", "all").exits(exitInconclusive).says("shard 2 of 2 is missing")
	indoubt("verify", "all", "--key", "public.pem").exits(exitViolation).says("not signed")
	indoubt("merge", "one", "two", "--out", "all", "--sign", "public.pem").exits(exitUsage).says("is a public key")
	indoubt("verify", "all").exits(exitViolation).says("report.json is missing")
	indoubt("merge", "one", "two", "--out", "all", "--sign", "key.pem").exits(exitViolation).says("1 passed, 1 failed")
	indoubt("verify", "all", "--key", "public.pem").exits(exitPass).says("signed with your key", "verdict is FAIL")
	indoubt("verify", "all").exits(exitPass).says("consistency, not origin")
	indoubt("verify", "all", "--key", "").exits(exitUsage)
	indoubt("verify", "nowhere").exits(exitUsage).says("no folder nowhere")

	writeFile(t, filepath.Join(dir, "all"), "summary.md", "## indoubt: PASS")
	indoubt("verify", "all").exits(exitViolation).says("summary.md")
}
