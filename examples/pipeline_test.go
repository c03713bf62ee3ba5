package examples_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
)

func needPythonPipeline(t *testing.T) {
	t.Helper()
	servicetest.NeedPostgres(t)
	if exec.Command("/usr/bin/python3", "-c", "import psycopg2").Run() != nil {
		needs.Missing(t, "psycopg2 for /usr/bin/python3")
	}
}

func TestThePythonPipelinePasses(t *testing.T) {
	needPythonPipeline(t)
	report := runCommand(t, "python-pipeline/target.yaml").exits(exitPass).report()
	g := NewWithT(t)
	g.Expect(report.with("pass")).To(ContainElements("hold-races-posting", "commit-reply-lost", "kill-before-commit", "webhook-lost"))
	g.Expect(report.with("skipped")).To(HaveEach(MatchRegexp("kafka|publish|fetch|offset|redis|overtaken")))
}

func TestItsBrokenTwinFails(t *testing.T) {
	t.Parallel()
	needPythonPipeline(t)
	run := runCommand(t, "python-pipeline/broken.yaml", "--only", "^hold-(posts|sent-again-after-posting)$").exits(exitViolation)
	g := NewWithT(t)
	g.Expect(run.report().broken()).To(ContainElements("wrong-budget", "extra-transaction"))
	g.Expect(readFile(t, filepath.Join(run.out, "report.html"))).To(MatchRegexp(`665\.82 USD[^<]*against the true 345\.82 USD`))
}

func TestAPipelineOfAnotherBuildPasses(t *testing.T) {
	servicetest.NeedPostgres(t)
	needs.Tool(t, "python3")
	needs.Tool(t, "psql")
	const only = "^(commit-(lost|reply-lost|fails-for-good)|hold-removed|kill-between|provider-mutation|redis-reset|kafka-refused)"
	report := runCommand(t, "testdata/psql-pipeline/target.yaml", "--only", only).exits(exitPass).report()
	NewWithT(t).Expect(report.with("skipped")).To(ConsistOf("redis-reset", "kafka-refused"))
}

func TestAWrongQueryIsOneSetUpError(t *testing.T) {
	t.Parallel()
	needPythonPipeline(t)
	dir := copyOf(t, "python-pipeline")
	file := strings.NewReplacer("provider_txn_id, amount", "provider_txn_id, amount / 100.0", "settle: 6s", "settle: 3s").Replace(readFile(t, filepath.Join(dir, "target.yaml")))
	command(t, "check", "--target", writeFile(t, dir, "major.yaml", file)).exits(exitInconclusive).says("not a whole number of minor units")
	command(t, "check", "--target", filepath.Join(dir, "target.yaml")).exits(exitPass).says("txn_healthy", "is wired up")
}

func TestTheCatalogueRunsOnContainers(t *testing.T) {
	postgres, redis := servicetest.Image(t, "postgres"), servicetest.Image(t, "redis-server")
	run := runCommand(t, "builtin:ingest", "--services", string(services.Containers), "--postgres-image", postgres, "--redis-image", redis).exits(exitPass)
	g := NewWithT(t)
	g.Expect(run.report().with("pass")).To(ContainElements("commit-reply-lost", "redis-refused"))
	g.Expect(readFile(t, filepath.Join(run.out, "report.html"))).To(And(ContainSubstring(postgres), ContainSubstring(redis)))
}

func TestBadServiceFlagsAreUsageErrors(t *testing.T) {
	t.Parallel()
	runCommand(t, "builtin:ingest", "--services", "docker").exits(exitUsage).says("auto, local or containers")
}
