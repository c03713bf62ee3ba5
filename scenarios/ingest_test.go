package scenarios_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
)

func pipelineFile(steps ...string) []byte {
	return []byte("name: own\nkind: ingest\nsteps:\n  - " + strings.Join(steps, "\n  - ") + "\n")
}

const lunchStep = "update: {add: [{as: lunch, amount: 10.00}]}"

func TestAPipelinesScenarioIsRefusedWithItsLineAndCause(t *testing.T) {
	for step, cause := range map[string]string{
		"update: {item: bob}":                                           "needs add, modify",
		"update: {add: [{as: lunch, amount: 1}]}":                       "already taken",
		"update: {add: [{as: Tea Time, amount: 1}]}":                    "lower-case letters",
		"update: {add: [{as: tea, amount: 1.005}]}":                     "more than the 2 decimals",
		"update: {add: [{as: tea, amount: 1, replaces: lunch}]}":        "replaces a pending one",
		"update: {remove: [dinner]}":                                    `no transaction named "dinner"`,
		"update: {item: bob, remove: [lunch]}":                          `belongs to item "alice"`,
		"update: {remove: [lunch, lunch]}":                              "removed already",
		"fault: {link: postgres, at: commit, do: reset}":                "none follows",
		"fault: {link: postgres, at: reply, do: reset}":                 `unknown point for the postgres link "reply"`,
		"fault: {link: redis, at: commit, do: stall}":                   "needs a point on the redis link",
		"fault: {link: provider, at: page, do: status, status: 400}":    "TRANSACTIONS_SYNC_MUTATION_DURING_PAGINATION",
		"fault: {link: kafka, at: publish, do: status, status: 500}":    "needs `link: provider`",
		"sweep: {link: postgres, at: commit, do: reset, nth: 2}":        "counts the passings",
		"sweep: {link: postgres, at: commit, do: latency, for: read/2}": "action for a sweep",
		"workers: 99":      "from 1 to 8",
		"send: {as: rent}": "not one for `kind: ingest`",
	} {
		_, err := scenarios.Parse("own.yaml", pipelineFile(lunchStep, step))
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("own.yaml:5:"), ContainSubstring(cause))), step)
	}
}

func TestThePipelineCatalogueSurvivesBeingWritten(t *testing.T) {
	g := NewWithT(t)
	all, err := catalog.Of(history.KindIngest)
	g.Expect(all, err).NotTo(BeEmpty())
	for _, s := range all {
		text, err := s.Marshal()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(scenarios.Parse(s.Name, text)).To(Equal(s), string(text))
	}
}

// playPipeline runs a scenario as indoubt run does, and returns its last history.
func playPipeline(t *testing.T, system *target.Target, file []byte) (history.History, checks.Judgement) {
	t.Helper()
	scenario, err := scenarios.Parse("own.yaml", file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	stage := scenarios.Stage{Target: system, Ingest: scenarios.IngestOptions{Services: servicetest.Shared(t)}}
	runs := scenarios.Runner{Player: stage}.Run(t.Context(), []scenarios.Take{{Scenario: scenario}})
	return runs[len(runs)-1], checks.Judge(runs[len(runs)-1])
}

func TestASweepHitsEveryCommitOfAnUpdate(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	h, j := playPipeline(t, builtin.Ingest(), pipelineFile("sweep: {link: postgres, at: committed, do: reset}"))
	g.Expect(j).To(HaveField("Verdict", checks.Pass))
	// The ledger's, the publisher's and the consumer's.
	g.Expect(len(history.All[history.Fired](h))).To(BeNumerically(">=", 3))
}

func TestAPointThatThePipelineLacksIsSkipped(t *testing.T) {
	t.Parallel()
	_, j := playPipeline(t, builtin.Ingest(), pipelineFile("fault: {link: provider, at: next-page, do: reset}", lunchStep))
	NewWithT(t).Expect(j).To(And(HaveField("Verdict", checks.Skipped), HaveField("Reason", ContainSubstring(`"next-page"`))))
}

func TestAnUnmetExpectationFailsAPipeline(t *testing.T) {
	t.Parallel()
	_, j := playPipeline(t, builtin.Ingest(), append(pipelineFile(lunchStep), "expect: {lunch: {rows: 1, events: 0}}"...))
	NewWithT(t).Expect(j.Violations).To(ConsistOf(HaveField("Check", checks.Unexpected)))
}

func TestAnUnreadableQueryIsInconclusive(t *testing.T) {
	t.Parallel()
	system := builtin.Ingest()
	system.Ingest.Ledger, system.Timeouts.Settle = "DELETE FROM pg_description RETURNING 1, 2, 3", 2*time.Second
	_, j := playPipeline(t, system, pipelineFile(lunchStep))
	NewWithT(t).Expect(j).To(And(HaveField("Verdict", checks.Inconclusive), HaveField("Reason", ContainSubstring("read-only"))))
}

// withGroupConsumer gives the built-in pipeline, which keeps its offsets in PostgreSQL, a second
// consumer that keeps them in the broker. With a key it is idempotent; without, it adds up.
func withGroupConsumer(key string) *target.Target {
	system := builtin.Ingest()
	inner := system.System.(target.InProcess)
	system.Ingest.Budget = "SELECT account, sum(amount) FROM tally GROUP BY 1"
	system.System = target.InProcess(func(setup target.Setup) target.Serve {
		serve := inner(setup)
		return func(ctx context.Context, w target.Wiring) error {
			served := make(chan error)
			go func() { served <- serve(ctx, w) }()
			for ctx.Err() == nil {
				_ = tally(ctx, setup, w, key) // it starts again after a fault
			}
			return <-served
		}
	})
	return system
}

func tally(ctx context.Context, setup target.Setup, w target.Wiring, key string) error {
	db, err := pgx.Connect(ctx, setup.Vars[target.DatabaseURL])
	if err != nil {
		return err
	}
	defer func() { _ = db.Close(ctx) }()
	if _, err := db.Exec(ctx, "CREATE TABLE IF NOT EXISTS tally (account text, id text "+key+", amount bigint)"); err != nil {
		return err
	}
	consumer, err := kgo.NewClient(kgo.SeedBrokers(setup.Vars[target.KafkaBrokers]), kgo.Dialer(w.Dial), kgo.WithContext(ctx),
		kgo.ConsumerGroup("tally"), kgo.InstanceID("only"), kgo.ConsumeTopics(setup.Target.Ingest.Events.Topic), kgo.DisableAutoCommit(),
		kgo.MetadataMinAge(50*time.Millisecond), kgo.MetadataMaxAge(100*time.Millisecond))
	if err != nil {
		return err
	}
	defer consumer.Close()
	for err == nil {
		records := consumer.PollFetches(ctx).Records()
		for _, record := range records {
			field := func(name string) string { return gjson.GetBytes(record.Value, name).String() }
			if _, err := db.Exec(ctx, "INSERT INTO tally VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", field("account_id"), field("transaction_id"), field("amount")); err != nil {
				return err
			}
		}
		err = errors.Join(consumer.CommitRecords(ctx, records...), ctx.Err())
	}
	return err
}

func TestALostOffsetCommitExposesAConsumerThatAddsUp(t *testing.T) {
	t.Parallel()
	file, err := catalog.Source(history.KindIngest, "kill-before-offset-commit")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for key, want := range map[string]checks.Verdict{"UNIQUE": checks.Pass, "": checks.Fail} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			_, j := playPipeline(t, withGroupConsumer(key), file)
			wrongBudget := slices.ContainsFunc(j.Violations, func(v checks.Violation) bool { return v.Check == checks.WrongBudget })
			if j.Verdict != want || wrongBudget != (want == checks.Fail) {
				t.Errorf("got %+v", j)
			}
		})
	}
}
