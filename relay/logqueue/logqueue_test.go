package logqueue

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAStuckReaderCostsLinesAndNotTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		q := New(w)
		fmt.Fprintln(q, "first")
		synctest.Wait()
		line := strings.Repeat("x", maxQueued/4-1) + "\n"
		for range 7 {
			fmt.Fprint(q, line)
		}
		go func() {
			q.Close()
			_ = w.Close()
		}()
		log, _ := io.ReadAll(r)
		rest, kept := strings.CutPrefix(string(log), "first\n"+strings.Repeat(line, 4))
		if !kept || !strings.HasSuffix(rest, `"msg":"log.dropped","lines":3}`+"\n") {
			t.Errorf("the log has %d bytes and ends in %q", len(log), log[len(log)-80:])
		}
	})
}
