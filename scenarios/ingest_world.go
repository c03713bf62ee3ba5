package scenarios

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/fixtures/services"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/observer"
	"github.com/indoubt/indoubt/scenarios/taps"
)

// reachedRecorded is how many passings of one point by one update go into the history. A pipeline
// that commits row by row has thousands.
const reachedRecorded = 32

// ingestWorld is the provider, the services and the links around one scenario's pipeline.
type ingestWorld struct {
	*play
	began    time.Time
	script   *script
	provider *provider.Provider
	observer *observer.Observer
	links    map[history.Link]*chaos.Link
	vars     target.Vars
	marks    taps.Marks
	kafka    taps.Kafka
	// offered and served are the numbers of the last update that was published, and fetched.
	offered, served atomic.Int64
	// calm is where the history stood when the pipeline was last left in peace.
	calm int

	// life bounds the webhooks, which outlast their steps.
	life       context.Context
	endLife    context.CancelFunc
	background sync.WaitGroup
	closers    []func() error

	mu       sync.Mutex
	ids      map[int][]string // by update
	passings map[history.Reached]int
	addrs    []string // the workers'
	turn     int
}

func (ingestKind) open(ctx context.Context, p *play) (world, error) {
	w := &ingestWorld{play: p, began: time.Now(), script: newScript(), links: map[history.Link]*chaos.Link{}, vars: target.Vars{},
		ids: map[int][]string{}, passings: map[history.Reached]int{}}
	w.kafka.Marks = &w.marks
	w.life, w.endLife = context.WithCancel(ctx)
	if p.Ingest.Services == nil {
		return w, errors.New("a pipeline's stage must be opened before it is played on")
	}
	// An open port says nothing of a pipeline's migrations, and forty of those at once would eat up
	// each other's time to settle. So its turn to start lasts until it works.
	started := p.started
	p.started = func() {}
	defer w.background.Go(func() { w.awaitWork(); started() })
	for _, open := range []func(context.Context) error{w.openProvider, w.openPostgres, w.openKafka, w.openRedis, w.openWebhook} {
		if err := open(ctx); err != nil {
			return w, err
		}
	}
	w.background.Go(w.lookAfterKills)
	return w, w.startWorkers(ctx, 1)
}

// awaitWork returns at the pipeline's first sign of work, or after half its time to settle.
func (w *ingestWorld) awaitWork() {
	ctx, cancel := context.WithTimeout(w.life, w.inputs.Timeouts.Settle/2)
	defer cancel()
	_, _ = w.recorder.Await(ctx, 0, func(e history.Event) bool {
		switch fact := e.Fact.(type) {
		case history.Notified:
			return fact.Status == http.StatusOK
		case history.Served, history.Fired:
			return true
		}
		return false
	})
}

// openLink opens a link, records the points that its taps find, and returns its address.
func (w *ingestWorld) openLink(name history.Link, upstream func() string, newTap func() chaos.Tap) (string, error) {
	link, err := w.injector.Open(name, upstream, func() chaos.Tap { return recordedTap{newTap(), name, w} })
	if err != nil {
		return "", err
	}
	w.links[name] = link
	return link.Addr(), nil
}

type recordedTap struct {
	chaos.Tap
	link  history.Link
	world *ingestWorld
}

func (t recordedTap) See(chunk chaos.Chunk) []chaos.Sighting {
	sightings := t.Tap.See(chunk)
	for _, s := range sightings {
		update, _ := strconv.Atoi(s.Of) // taps.Of wrote it
		t.world.reached(history.Reached{Link: t.link, At: s.At, Update: update})
	}
	return sightings
}

func (w *ingestWorld) reached(point history.Reached) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.passings[point]++
	if point.Nth = w.passings[point]; point.Nth <= reachedRecorded {
		w.recorder.Record(point)
	}
}

func (w *ingestWorld) openProvider(context.Context) (err error) {
	if w.provider, err = provider.New(provider.Config{Recorder: w.recorder, Announce: w.announce}); err != nil {
		return err
	}
	items := map[string]bool{defaultItem: true}
	for _, step := range w.scenario.Steps {
		if step.Update != nil {
			items[step.Update.item()] = true
		}
	}
	var pairs []string
	for _, item := range slices.Sorted(maps.Keys(items)) {
		token := fmt.Sprintf("access-sandbox-%016x", w.random.Uint64())
		if err := w.provider.AddItem(item, token); err != nil {
			return err
		}
		pairs = append(pairs, item+"="+token)
	}
	listener, err := w.network.Listen("")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: w.provider}
	w.background.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			w.recorder.Record(history.Aborted{Reason: "the provider fixture failed: " + err.Error()})
		}
	})
	context.AfterFunc(w.life, func() { _ = server.Close() }) // it fails only if the listener has
	// The provider announces its own points, since only it knows what a call will bring.
	addr, err := w.openLink(history.LinkProvider, listener.Addr().String, chaos.Exchanges(func([]byte) string { return "" }))
	w.vars[target.ProviderURL], w.vars[target.Items] = "http://"+addr, strings.Join(pairs, ",")
	return err
}

func (w *ingestWorld) openPostgres(ctx context.Context) error {
	database, err := w.Ingest.Services.Database(ctx)
	if err != nil {
		return err
	}
	w.observer = observer.New(w.Target.Ingest, database.URL, w.recorder)
	w.closers = append(w.closers, database.Close, w.observer.Close)
	addr, err := w.openLink(history.LinkPostgres, database.Addr, taps.Postgres(&w.marks, func() { w.observer.Glimpse(w.life) }))
	w.vars[target.DatabaseURL] = database.Via(addr)
	return err
}

func (w *ingestWorld) openKafka(context.Context) error {
	if !w.Target.Uses(target.KafkaBrokers) && !w.inputs.Ingest.Events {
		return nil
	}
	// The broker must know the link's address, and the link the broker's.
	var direct atomic.Value
	direct.Store("")
	addr, err := w.openLink(history.LinkKafka, func() string { return direct.Load().(string) }, w.kafka.Tap)
	if err != nil {
		return err
	}
	var broker *services.Broker
	if broker, err = w.Ingest.Services.Broker(addr); err != nil {
		return err
	}
	direct.Store(broker.Addr)
	w.vars[target.KafkaBrokers] = addr
	w.closers = slices.Insert(w.closers, 0, broker.Close) // after the observer has left it
	return w.observer.Follow(broker)
}

func (w *ingestWorld) openRedis(ctx context.Context) error {
	if !w.Target.Uses(target.RedisURL) {
		return nil
	}
	cache, err := w.Ingest.Services.Cache(ctx)
	if err != nil {
		return err
	}
	w.closers = append(w.closers, cache.Close)
	addr, err := w.openLink(history.LinkRedis, cache.Addr, taps.Redis(func() int { return int(w.served.Load()) }))
	w.vars[target.RedisURL] = cache.Via(addr)
	return err
}

// openWebhook makes the link a load balancer too: each connection goes to the next worker.
func (w *ingestWorld) openWebhook(context.Context) error {
	next := func() string {
		w.mu.Lock()
		defer w.mu.Unlock()
		if len(w.addrs) == 0 {
			return ""
		}
		w.turn++
		return w.addrs[w.turn%len(w.addrs)]
	}
	_, err := w.openLink(history.LinkWebhook, next, chaos.Exchanges(func([]byte) string { return taps.Of(int(w.offered.Load())) }))
	return err
}

func (w *ingestWorld) startWorkers(ctx context.Context, count int) error {
	for len(w.workers) < count {
		worker, err := w.start(ctx, w.vars)
		if err != nil {
			return err
		}
		w.mu.Lock()
		w.addrs = append(w.addrs, worker.Addr())
		w.mu.Unlock()
	}
	return nil
}

// lookAfterKills sees what a killed worker has left, before its successor can tidy up.
func (w *ingestWorld) lookAfterKills() {
	killed := func(e history.Event) bool { _, ok := e.Fact.(history.Killed); return ok }
	for from, err := w.recorder.Await(w.life, 0, killed); err == nil; from, err = w.recorder.Await(w.life, from, killed) {
		w.observer.Glimpse(w.life)
	}
}

func (w *ingestWorld) close() {
	w.endLife()
	w.background.Wait()
	for _, closer := range slices.Backward(w.closers) {
		if err := closer(); err != nil {
			w.recorder.Record(history.Aborted{Reason: "cleaning up: " + err.Error()})
		}
	}
}
