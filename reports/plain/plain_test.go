package plain_test

import (
	"testing"
	"time"

	"github.com/indoubt/indoubt/reports/plain"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{plain.Line("월세\u00a0a\u200db\ufffd\n\x1b[0m\u202e\xff"), "월세\u00a0a\u200db\ufffd" + `\n\x1b[0m\u202e\xff`},
		{plain.Block("a\r\n\tb\r"), "a\n\tb\\r"},
		{plain.Clip("가나다", 3), "가나다"},
		{plain.Clip("가나다라", 3), "가나…"},
		{plain.Number(-123456), "-123,456"},
		{plain.Number(1000), "1,000"},
		{plain.Grouped("1345.8200"), "1,345.8200"},
		{plain.Count(1, "call") + plain.Count(0, "call"), "1 call0 calls"},
		{plain.Duration(300 * time.Microsecond), "0.3 ms"},
		{plain.Duration(2040 * time.Millisecond), "2.0 s"},
		{plain.Duration(125 * time.Second), "2 min 5 s"},
		{plain.List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{plain.List([]string{"a", "b", "c"}, 1), "a and 2 more"},
		{plain.Sentence("it ended") + plain.Sentence("Why?") + plain.Sentence(" "), "It ended.Why?"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
