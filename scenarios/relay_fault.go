package scenarios

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"net/http"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

func (w *relayWorld) aim(f Fault, fault *chaos.Fault) error {
	fault.Of = messageKind(cmp.Or(wire.Op(f.Of), wire.OpTransfer))
	switch f.Do {
	case history.ActionSlow:
		delay := fault.For
		fault.Act = func(call chaos.Fixture) string {
			call.Delay(delay)
			return fmt.Sprintf("core banking held the call for up to %v", delay)
		}
	case history.ActionJunk:
		junk := []byte(cmp.Or(f.Body, "\x15\x03\x01\x00\x02\x02\x28 this is no reply\r\n\r\n"))
		fault.Act = answerWith(corebank.Odd{Junk: junk}, fmt.Sprintf("core banking wrote %d bytes of junk in place of its reply, and hung up", len(junk)))
	case history.ActionStatus:
		reply, err := w.oddReply(f)
		if err != nil {
			return err
		}
		fault.Act = answerWith(corebank.Odd{Reply: reply}, fmt.Sprintf("core banking answered %d in place of its reply", f.Status))
	}
	return nil
}

func answerWith(odd corebank.Odd, evidence string) func(chaos.Fixture) string {
	return func(call chaos.Fixture) string {
		call.(*corebank.Call).Answer(odd)
		return evidence
	}
}

// oddReply builds the reply for `do: status`. 400 and 500 are part of a core's API, so every format
// may have a way to say them. Anything else is HTTP's.
func (w *relayWorld) oddReply(f Fault) (wire.Reply, error) {
	core := w.Target.Relay.Core
	reply := wire.Reply{Status: f.Status, Result: f.Result, Text: f.Body}
	if f.Body == "" && f.Result == "" {
		reply.Text = corebank.InternalText
	}
	call := sample(core, wire.Transfer{})
	switch {
	case f.Status == http.StatusInternalServerError:
		reply = wire.Reply{Code: wire.CodeTargetError, Text: reply.Text}
	case f.Status == http.StatusBadRequest:
		reply = wire.Reply{Code: wire.CodeBadRequest, Text: reply.Text}
	case !core.Traits().HTTP:
		return reply, skipped(fmt.Sprintf("the target's core does not speak HTTP, so it cannot answer %d", f.Status))
	case f.Status/100 == 3:
		// The redirect leads back to the transfer call, so that following it shows as a second call.
		request, err := core.AppendRequest(nil, call)
		if err != nil {
			return reply, inexpressible(err)
		}
		reply.Headers = append(reply.Headers, wire.Header{Name: "Location", Value: string(bytes.Fields(request)[1])})
	}
	if f.RetryAfter != "" {
		reply.Headers = append(reply.Headers, wire.Header{Name: "Retry-After", Value: f.RetryAfter})
	}
	reply.Key = call.Key
	written, err := core.AppendReply(nil, call, reply)
	if err != nil {
		return reply, inexpressible(err)
	}
	// A core does not contradict its own table, and a relay is right to believe it.
	read, _ := core.ReadReply(bufio.NewReader(bytes.NewReader(written)), call)
	if meant := read.Code.Outcome(); f.At == chaos.AtCommitted && (meant == wire.Failed || meant == wire.NotSent) {
		return reply, skipped(fmt.Sprintf("the target's core never sends %d after posting", f.Status))
	}
	return reply, nil
}
