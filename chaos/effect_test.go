package chaos

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"

	"github.com/indoubt/indoubt/reports/history"
)

func TestAHealLosesNothingForASlowReader(t *testing.T) {
	for _, action := range []history.Action{history.ActionBandwidth, history.ActionSlice, history.ActionLatency, history.ActionStall} {
		synctest.Test(t, func(t *testing.T) {
			e := &effect{fault: Fault{Action: action, Bytes: 100, For: time.Hour}, healed: make(chan struct{}), fired: func(string) {}}
			time.AfterFunc(150*time.Millisecond, func() { close(e.healed) })
			sent := bytes.Repeat([]byte("0123456"), 100)
			var got []byte
			e.run(&stream.StreamChunk{Data: sent, Timestamp: time.Now()}, func(c *stream.StreamChunk) {
				got = append(got, c.Data...)
				time.Sleep(time.Minute)
			})
			if !bytes.Equal(got, sent) {
				t.Errorf("%s passed %d of %d bytes", action, len(got), len(sent))
			}
		})
	}
}
