package taps_test

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/taps"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tapped is a link that lists what its taps find. They are shown one byte at a time, the worst split.
type tapped struct {
	*chaos.Injector
	addr string

	mu    sync.Mutex
	found []string
}

type listingTap struct {
	chaos.Tap
	link *tapped
}

func (l listingTap) See(chunk chaos.Chunk) (all []chaos.Sighting) {
	for i := range chunk.Data {
		all = append(all, l.Tap.See(chaos.Chunk{Data: chunk.Data[i : i+1], FromClient: chunk.FromClient})...)
	}
	l.link.mu.Lock()
	defer l.link.mu.Unlock()
	for _, s := range all {
		l.link.found = append(l.link.found, s.At)
	}
	return all
}

func tap(t *testing.T, upstream func() string, newTap func() chaos.Tap) *tapped {
	link := &tapped{Injector: chaos.NewInjector(chaos.Loopback{}, history.NewRecorder())}
	t.Cleanup(link.Close)
	link.addr = must(link.Open(history.LinkPostgres, upstream, func() chaos.Tap { return listingTap{newTap(), link} })).Addr()
	return link
}

func (l *tapped) take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := strings.Join(l.found, " ")
	l.found = nil
	return found
}

func marked() *taps.Marks {
	marks := &taps.Marks{}
	marks.Add(1, []string{"txn_a"}, "Y3Vyc29y")
	return marks
}

// postgres returns a tapped link, a URL through it, and a count of the rows that are committed.
func postgres(t *testing.T) (link *tapped, url string, rows func() int) {
	database := services.Endpoint{URL: servicetest.Postgres(t)}
	direct := must(pgx.Connect(t.Context(), database.URL))
	t.Cleanup(func() { _ = direct.Close(context.Background()) })
	must(direct.Exec(t.Context(), `CREATE TABLE t (id text CHECK (id <> 'txn_a bad'));
		CREATE FUNCTION put(text) RETURNS void LANGUAGE sql AS 'INSERT INTO t VALUES ($1)'`))
	link = tap(t, database.Addr, taps.Postgres(marked(), func() {}))
	return link, database.Via(link.addr), func() (n int) {
		must(0, direct.QueryRow(t.Context(), "SELECT count(*) FROM t").Scan(&n))
		return n
	}
}

const (
	once  = "commit committed"
	write = "INSERT INTO t VALUES ($1)"
)

func TestCommitsAreFoundInEveryProtocol(t *testing.T) {
	t.Parallel()
	link, url, _ := postgres(t)
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		ctx := t.Context()
		conn := must(pgx.Connect(ctx, url+"&default_query_exec_mode="+mode))
		for _, c := range []struct {
			statements []string
			want       string
		}{
			{[]string{write, write}, once + " " + once},
			{[]string{"BEGIN", write, write, "COMMIT"}, once},
			{[]string{"BEGIN", write, "ROLLBACK"}, ""},
			{[]string{"BEGIN", write, "SAVEPOINT s", "ROLLBACK TO s", "END"}, once},
			{[]string{"BEGIN", "SELECT * FROM t WHERE id = $1 FOR UPDATE", "COMMIT"}, ""},
			{[]string{"BEGIN", "SELECT * FROM t", "DELETE FROM t WHERE false", "COMMIT"}, once},
			{[]string{"BEGIN", write, "SELECT 1/0", "COMMIT"}, "commit"},
			{[]string{"INSERT INTO t VALUES ('other')"}, ""},
			{[]string{"INSERT INTO t VALUES ($1 || ' bad')"}, "commit"},
			{[]string{"SELECT put($1)"}, once},
			{[]string{"/* ; commit */ WITH w AS (" + write + " RETURNING id) SELECT 'delete;' FROM w"}, once},
			{[]string{"SELECT 'insert', $$;update$$ FROM t WHERE id = $1"}, ""},
		} {
			for _, statement := range c.statements {
				_, _ = conn.Exec(ctx, statement, []any{"txn_a"}[:strings.Count(statement, "$1")]...) // some fail on purpose
			}
			if got := link.take(); got != c.want {
				t.Errorf("%s, %q: found %q, want %q", mode, c.statements, got, c.want)
			}
		}
		var batch pgx.Batch
		batch.Queue(write, "txn_a")
		batch.Queue(write, "txn_a")
		must(0, conn.SendBatch(ctx, &batch).Close())
		must(conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"id"}, pgx.CopyFromRows([][]any{{"txn_a"}})))
		NewWithT(t).Expect(link.take()).To(Equal(once+" "+once), mode)
		must(0, conn.Close(ctx))
	}
}

func TestACursorCountsOnlyUntilItIsStored(t *testing.T) {
	t.Parallel()
	link, url, _ := postgres(t)
	conn := must(pgx.Connect(t.Context(), url))
	must(conn.Exec(t.Context(), write, "Y3Vyc29y"))
	must(conn.Exec(t.Context(), write, "Y3Vyc29y"))
	NewWithT(t).Expect(link.take()).To(Equal(once))
}

func TestAResetFallsOnTheRightSideOfTheCommit(t *testing.T) {
	t.Parallel()
	g, psql := NewWithT(t), needs.Tool(t, "psql")
	link, url, rows := postgres(t)
	url = strings.Replace(url, "sslmode=disable", "sslmode=prefer", 1)
	for _, script := range []string{
		"INSERT INTO t VALUES ('txn_a');",
		"BEGIN;\nINSERT INTO t VALUES ('txn_a');\nCOMMIT;",
		`BEGIN\; INSERT INTO t VALUES ('txn_a')\; COMMIT;`,
		"COPY t FROM STDIN;\ntxn_a\n\\.\n",
	} {
		for at, committed := range map[string]int{taps.AtCommit: 0, chaos.AtCommitted: 1} {
			before := rows()
			link.Arm(chaos.Fault{Link: history.LinkPostgres, At: at, Of: taps.Of(1), Action: history.ActionReset})
			client := exec.CommandContext(t.Context(), psql, "-X", url)
			client.Stdin = strings.NewReader(script)
			g.Expect(client.Run()).NotTo(Succeed(), script)
			g.Expect(rows()-before).To(Equal(committed), "%s at %s", script, at)
		}
	}
}

func kafka(t *testing.T) (*tapped, *taps.Kafka) {
	shared := &taps.Kafka{Marks: marked()}
	ready := make(chan struct{})
	var broker *services.Broker
	link := tap(t, func() string { <-ready; return broker.Addr }, shared.Tap)
	broker = must(servicetest.Shared(t).Broker(link.addr))
	close(ready)
	t.Cleanup(func() { _ = broker.Close() })
	return link, shared
}

// padded makes a client compress, and hides the id in the compressed bytes.
var padded = strings.Repeat("txn_b ", 200) + "txn_a"

func TestKafkaPointsAreFoundInCompressedBatches(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	link, shared := kafka(t)
	producer := must(kgo.NewClient(kgo.SeedBrokers(link.addr), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchCompression(kgo.ZstdCompression())))
	defer producer.Close()
	for value, want := range map[string]string{"another's": "", padded: "publish published"} {
		g.Expect(producer.ProduceSync(ctx, &kgo.Record{Topic: "events", Value: []byte(value)}).FirstErr()).To(Succeed())
		g.Expect(link.take()).To(Equal(want))
	}
	g.Expect(shared.Grouped()).To(BeFalse())
	consumer := must(kgo.NewClient(kgo.SeedBrokers(link.addr), kgo.ConsumerGroup("budgets"), kgo.ConsumeTopics("events"), kgo.DisableAutoCommit()))
	defer consumer.Close()
	g.Expect(consumer.CommitRecords(ctx, consumer.PollFetches(ctx).Records()...)).To(Succeed())
	g.Expect(link.take()).To(Equal("fetched offset-commit"))
	g.Expect(shared.Grouped()).To(BeTrue())
}

func TestKafkaPointsAreFoundInKcatsTraffic(t *testing.T) {
	t.Parallel()
	g, kcat := NewWithT(t), needs.Tool(t, "kcat")
	link, _ := kafka(t)
	produce := exec.CommandContext(t.Context(), kcat, "-b", link.addr, "-P", "-t", "events", "-z", "gzip")
	produce.Stdin = strings.NewReader(padded + "\n")
	g.Expect(produce.Run()).To(Succeed())
	g.Expect(exec.CommandContext(t.Context(), kcat, "-b", link.addr, "-G", "budgets", "-X", "auto.offset.reset=earliest", "-c", "1", "events").Run()).To(Succeed())
	g.Expect(link.take()).To(HavePrefix("publish published fetched offset-commit"))
}

func TestARedisFaultSparesTheHandshakeAndIdleTraffic(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	cache := must(servicetest.Shared(t).Cache(ctx))
	defer func() { g.Expect(cache.Close()).To(Succeed()) }()
	for served, lost := range []bool{false, true} {
		injector := chaos.NewInjector(chaos.Loopback{}, history.NewRecorder())
		link := must(injector.Open(history.LinkRedis, cache.Addr, taps.Redis(func() int { return served })))
		injector.Arm(chaos.Fault{Link: history.LinkRedis, At: chaos.AtReply, Of: taps.Of(1), Action: history.ActionReset})
		client := redis.NewClient(&redis.Options{Addr: link.Addr(), MaxRetries: -1})
		g.Expect(client.Ping(ctx).Err()).To(Succeed())
		g.Expect(client.Incr(ctx, "seen").Err() != nil).To(Equal(lost))
		_ = client.Close()
		injector.Close()
	}
}
