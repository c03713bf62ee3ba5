// Command broker serves kfake, an in-memory stand-in that speaks Kafka's protocol. It is not Apache
// Kafka, and keeps nothing when it ends.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/twmb/franz-go/pkg/kfake"
)

// advertised is a listener that gives clients its name on the network, where it would give its own address.
type advertised struct {
	net.Listener
	name string
}

func (a advertised) Addr() net.Addr  { return a }
func (a advertised) Network() string { return "tcp" }
func (a advertised) String() string  { return a.name }

func main() {
	address := flag.String("address", "127.0.0.1:9092", "host:port to listen on, and to give to clients")
	flag.Parse()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DefaultNumPartitions(3),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			listener, err := net.Listen(network, *address)
			return advertised{listener, *address}, err
		}))
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	log.Print("kfake (not Apache Kafka) is listening on ", *address)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-ctx.Done()
}
