package taps

import (
	"regexp"

	"github.com/indoubt/indoubt/chaos"
)

// greeting matches the commands that a client library sends by itself.
var greeting = regexp.MustCompile(`(?i)^\*\d+\r\n\$\d+\r\n(?:HELLO|AUTH|SELECT|CLIENT|PING|INFO|COMMAND)\r\n`)

// Redis makes taps that find chaos.AtRequest and chaos.AtReply. Keys are often digests, so a command
// is taken to belong to the update that was served last, which served returns.
func Redis(served func() int) func() chaos.Tap {
	return chaos.Exchanges(func(head []byte) string {
		if update := served(); update > 0 && !greeting.Match(head) {
			return Of(update)
		}
		return ""
	})
}
