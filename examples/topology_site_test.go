package examples_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/network"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/indoubt/indoubt/fixtures/docker"
	"github.com/indoubt/indoubt/fixtures/docker/dockertest"
	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/fixtures/services/servicetest"
)

// site is a deployment on a private network that has no way out and publishes no port.
type site struct {
	t          *testing.T
	engine     *docker.Engine
	network    *testcontainers.DockerNetwork
	containers map[string]*testcontainers.DockerContainer
	password   string
}

func startSite(t *testing.T) *site {
	t.Helper()
	if runtime.GOOS != "linux" {
		needs.Missing(t, "Linux, to reach containers by their addresses")
	}
	postgres, redis, haproxy := servicetest.Image(t, "postgres"), servicetest.Image(t, "redis-server"), servicetest.Image(t, "haproxy")
	needs.Tool(t, "kcat")
	indoubt, broker := scratchImage(t, binary(t)), scratchImage(t, buildBroker(t))

	s := &site{t: t, containers: map[string]*testcontainers.DockerContainer{}, password: rand.Text()}
	var err error
	s.engine, err = docker.Connect(t.Context())
	s.must(err)
	t.Cleanup(func() { _ = s.engine.Close() })
	s.network, err = network.New(t.Context(), network.WithInternal())
	s.must(err)
	t.Cleanup(func() { s.must(s.network.Remove(context.Background())) })

	var items []string
	for i := range topologyItems {
		items = append(items, fmt.Sprintf("item%d=token%[1]d", i))
	}
	env := testcontainers.WithEnv(map[string]string{
		"POSTGRES_USER": "ingest", "POSTGRES_PASSWORD": s.password, "DATABASE_URL": s.databaseURL("postgres:5432"),
		"PROVIDER_URL": "http://provider:8090", "KAFKA_BROKERS": "broker:9092", "REDIS_URL": "redis://redis:6379", "ITEMS": strings.Join(items, ","),
	})
	// Without polling, whatever arrives has come by a webhook through HAProxy.
	const serve = "serve ingest --listen :8081 --read 2s --poll 0 --tick 200ms --backoff 100ms --max-backoff 1s --role "
	s.run("postgres", postgres, "postgres", env)
	s.run("redis", redis, "redis-server --protected-mode no")
	s.run("broker", broker, "--address broker:9092")
	s.run("worker1", indoubt, serve+"receiver,worker,publisher", env)
	s.run("worker2", indoubt, serve+"receiver,worker,publisher", env)
	s.run("consumer", indoubt, serve+"consumer", env)
	s.run("haproxy", haproxy, "haproxy -f /tmp/haproxy.cfg", testcontainers.WithFiles(testcontainers.ContainerFile{
		HostFilePath: "topology/haproxy.cfg", ContainerFilePath: "/tmp/haproxy.cfg", FileMode: 0o644,
	}))
	s.run("provider", indoubt, "serve provider --listen :8090 --webhook http://haproxy:8080/webhooks/plaid --items "+strings.Join(items, ","),
		testcontainers.WithWaitStrategy(wait.ForLog("provider listening")))
	return s
}

func buildBroker(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "broker")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./topology/broker")
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("building the broker: %v\n%s", err, output)
	}
	return path
}

func scratchImage(t *testing.T, program string) string {
	t.Helper()
	return dockertest.Build(t, fmt.Sprintf("FROM scratch\nCOPY %s /program\nENTRYPOINT [\"/program\"]", filepath.Base(program)), program)
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) databaseURL(address string) string {
	return "postgres://ingest:" + s.password + "@" + address + "/postgres?sslmode=disable&connect_timeout=5"
}

// run starts a container that the others know by name.
func (s *site) run(name, image, command string, options ...testcontainers.ContainerCustomizer) {
	s.t.Helper()
	ctx, cancel := docker.Steady(s.t.Context())
	defer cancel()
	started, err := testcontainers.Run(ctx, image, append(options,
		s.engine.Local(ctx), network.WithNetwork([]string{name}, s.network), testcontainers.WithCmd(strings.Fields(command)...))...)
	if started != nil {
		s.containers[name] = started
		s.t.Cleanup(func() {
			if s.t.Failed() {
				output, _ := exec.Command("docker", "logs", "--tail=15", started.ID).CombinedOutput()
				s.t.Logf("%s printed:\n%s", name, output)
			}
			s.must(s.engine.Remove(ctx, started.ID))
		})
	}
	s.must(err)
}

// kill gives the container no time to tidy up.
func (s *site) kill(name string) {
	s.t.Helper()
	dockertest.Docker(s.t, "kill", s.containers[name].ID)
	dockertest.Docker(s.t, "wait", s.containers[name].ID)
}

func (s *site) restart(name string) {
	s.t.Helper()
	s.must(s.containers[name].Start(s.t.Context()))
}

func (s *site) address(name string, port int) string {
	s.t.Helper()
	ip, err := s.containers[name].ContainerIP(s.t.Context())
	if err != nil || net.ParseIP(ip) == nil {
		s.t.Fatalf("%s is not running: %v", name, err)
	}
	return net.JoinHostPort(ip, strconv.Itoa(port))
}

func (s *site) await(what string, attempt func() error) {
	s.t.Helper()
	var err error
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if err = attempt(); err == nil {
			return
		}
	}
	s.t.Fatalf("waiting for %s: %v", what, err)
}

// awaitWork returns once the worker has taken further webhooks and committed further changes.
func (s *site) awaitWork(worker string) {
	s.t.Helper()
	url := "http://" + s.address(worker, 8081) + "/metrics"
	for metric, more := range map[string]float64{`ingest_webhooks_total{status="200"}`: 5, "ingest_changes_total": 500} {
		goal := 0.0
		s.await(worker+" to work", func() error {
			text, err := fetchText(s.t.Context(), http.MethodGet, url, "")
			if err != nil {
				return err
			}
			var value float64
			_, rest, _ := strings.Cut(text, "\n"+metric)
			_, _ = fmt.Sscan(rest, &value) // a counter is absent until it is first used
			if goal == 0 {
				goal = value + more
			}
			if value < goal {
				return fmt.Errorf("%s is %v, not yet %v", metric, value, goal)
			}
			return nil
		})
	}
}

// kcat reads the whole topic with a client that shares no code with the pipeline.
func (s *site) kcat() string {
	s.t.Helper()
	s.run("kcat", servicetest.Image(s.t, "kcat"), "kcat -C -b broker:9092 -t transactions -o beginning -e -q",
		testcontainers.WithWaitStrategy(wait.ForExit().WithExitTimeout(time.Minute)))
	return dockertest.Docker(s.t, "logs", s.containers["kcat"].ID)
}
