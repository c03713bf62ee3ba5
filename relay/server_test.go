package relay_test

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay/wire"
)

func TestAConnectionCarriesSlicedAndMalformedRequestsInTurn(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		conn := w.connect()
		for n, want := range []wire.Code{wire.CodeOK, wire.CodeMalformed, wire.CodeNoRoute, wire.CodeOK} {
			message := frame(transfer(n))
			switch want {
			case wire.CodeMalformed:
				message[len(message)-1] = 0xff
			case wire.CodeNoRoute:
				copy(message[6:], "XYZ")
			}
			last := len(message) - 1
			for i := range last {
				_, _ = conn.Write(message[i : i+1])
				time.Sleep(100 * time.Millisecond)
			}
			if got := w.exchange(conn, message[last:], transfer(n)).Code; got != want {
				w.t.Errorf("request %d got %s, want %s", n, got, want)
			}
		}
		_, _ = conn.Write([]byte("12x4"))
		if last, err := io.ReadAll(conn); len(last) != 68 || string(last[64:]) != "E102" {
			w.t.Errorf("a bad length got %q, %v", last, err)
		}
		w.wantCounts(2, 2)
	})
}

func TestSilentChannelsLoseTheirPlace(t *testing.T) {
	simulate(t, func(w *world) {
		w.config.MaxConnections = 3
		w.start()
		began := time.Now()
		idle, half, deaf := w.connect(), w.connect(), w.connect()
		_, _ = half.Write(frame(transfer(1))[:50])
		_, _ = deaf.Write(frame(transfer(2)))
		wantEnd := func(conn io.Reader, at time.Duration) {
			if n, _ := io.Copy(io.Discard, conn); n != 0 || time.Since(began) != at {
				w.t.Errorf("it ended at %v after %d bytes, want at %v", time.Since(began), n, at)
			}
		}
		wantEnd(w.connect(), 0)
		wantEnd(half, w.config.Timeouts.Frame)
		wantEnd(deaf, w.config.Timeouts.Frame)
		wantEnd(idle, w.config.Timeouts.Idle)
		w.want(transfer(1), wire.CodeOK)
		w.want(lookup(2), wire.CodeOK)
		w.wantCounts(2, 2)
	})
}

func TestShutdownAnswersWhatIsInFlight(t *testing.T) {
	simulate(t, func(w *world) {
		w.onTransfer(corebank.AtReceived, func(call *corebank.Call) { call.Delay(time.Second) })
		w.start()
		w.connect()
		_, _ = w.connect().Write([]byte("01"))
		go w.want(transfer(1), wire.CodeOK)
		synctest.Wait()
		began := time.Now()
		w.stop()
		if took := time.Since(began); took != time.Second {
			w.t.Errorf("it took %v", took)
		}
	})
}

func FuzzAnyBytes(f *testing.F) {
	whole := frame(transfer(1))
	for _, seed := range []string{"", "0000", "9999", "-001", "GET / HTTP/1.1\r\n\r\n", string(whole[:70]), string(whole) + string(whole)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, bytes []byte) {
		simulate(t, func(w *world) {
			w.start()
			conn := w.connect()
			go func() { _, _ = io.Copy(io.Discard, conn) }()
			_, _ = conn.Write(bytes)
			conn.Close()
			w.want(transfer(987654321), wire.CodeOK)
		})
	})
}
