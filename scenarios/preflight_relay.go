package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

// transit is one transfer's four messages, read again from the bytes on both links.
type transit struct {
	target        *target.Target
	history       history.History
	channel, core exchange
}

// followTransfer decodes a healthy transfer at its four points, and reports whether the relay is
// wired up. A relay whose messages can all be read is, unless their values differ and the target
// file's layouts could be to blame. What else it does wrong is for the checks to say.
func followTransfer(h history.History, t *target.Target, tap *wiretap) (hops []Hop, wired bool) {
	if len(history.All[history.Sent](h)) == 0 {
		return nil, false
	}
	tr := transit{t, h, tap.transfer(history.LinkChannel, t.Relay.Channel), tap.transfer(history.LinkCore, t.Relay.Core)}
	hops = []Hop{tr.channelRequest(), tr.coreRequest(), tr.coreReply(), tr.channelReply()}
	switch {
	case len(history.All[history.Posted](h)) == 0:
		return hops, false
	case t.Info.Builtin:
		return hops, true
	case t.Relay.Channel.Traits().Standard && t.Relay.Core.Traits().Standard:
		return hops, tr.channel.rawReply == "" || tr.channel.replyErr == nil
	}
	return hops, !slices.ContainsFunc(hops, func(hop Hop) bool { return len(hop.Faults) > 0 })
}

// value is what a message holds for one role.
type value struct {
	role wire.Role
	text string
}

func requestValues(r wire.Request) []value {
	t := r.Transfer
	return []value{
		{wire.RoleKey, strconv.Quote(r.Key)}, {wire.RoleFrom, strconv.Quote(t.From)}, {wire.RoleTo, strconv.Quote(t.To)},
		{wire.RoleAmount, strconv.FormatInt(t.Amount, 10)}, {wire.RoleCurrency, strconv.Quote(t.Currency)}, {wire.RoleMemo, strconv.Quote(t.Memo)},
	}
}

func replyValues(r wire.Reply) []value {
	values := []value{{wire.RoleResult, strconv.Quote(r.Result)}}
	if r.Code == wire.CodeOK {
		values = append(values, value{wire.RoleKey, strconv.Quote(r.Key)},
			value{wire.RoleTransactionID, strconv.Quote(r.Receipt.TransactionID)},
			value{wire.RoleBalance, strconv.FormatInt(r.Receipt.Balance, 10)})
	}
	return values
}

// locate returns a role's field name and byte offset in one kind of message.
type locate func(wire.Role) (name string, offset int)

func inRequest(format wire.Format) locate { return format.(wire.Locator).Locate }
func inReply(format wire.Format) locate   { return format.(wire.Locator).LocateReply }

// place says where a role stands, and is empty if the message has no field for it.
func (l locate) place(role wire.Role) string {
	switch name, offset := l(role); {
	case name == "":
		return ""
	case offset < 0:
		return name
	default:
		return fmt.Sprintf("%s at byte %d", name, offset)
	}
}

func (tr transit) hop(title, raw string, where locate, values []value) Hop {
	hop := Hop{Title: title, Raw: tr.target.Mask(raw)}
	for _, v := range values {
		if place := where.place(v.role); place != "" && raw != "" {
			hop.Fields = append(hop.Fields, HopField{string(v.role), place, tr.target.Mask(v.text)})
		}
	}
	return hop
}

func (tr transit) channelRequest() Hop {
	return tr.hop("channel to relay", tr.channel.rawRequest, inRequest(tr.target.Relay.Channel), requestValues(tr.channel.request))
}

func (tr transit) coreRequest() Hop {
	call, there, here := tr.core, inRequest(tr.target.Relay.Channel), inRequest(tr.target.Relay.Core)
	var got []value
	if call.request.Op == wire.OpTransfer {
		got = requestValues(call.request)
	}
	hop := tr.hop("relay to core", call.rawRequest, here, got)
	switch {
	case call.rawRequest == "":
		hop.fault("the relay never called core banking, and %s; %s", tr.answer(), tr.silenceHint())
	case call.requestErr != nil:
		hop.fault("core banking cannot read the request: %s", unreadable(call.requestErr, call.rawRequest))
	case call.request.Op != wire.OpTransfer:
		hop.fault("the relay never called for a transfer; its last request, %s, is not the one that core: describes", tr.opening(call))
	default:
		// A relay may put a reference of its own in place of the key, which comes first.
		for i, sent := range requestValues(tr.channel.request)[1:] {
			if got := got[i+1]; got != sent && there.place(sent.role) != "" && here.place(sent.role) != "" {
				hop.fault("%s is %s, but the channel sent %s in %s", here.place(sent.role), got.text, sent.text, there.place(sent.role))
			}
		}
	}
	return hop
}

func (tr transit) silenceHint() string {
	if !tr.target.Uses(target.CoreURL) && !tr.target.Uses(target.CorePort) {
		return "start: tells it neither ${CORE_URL} nor ${CORE_PORT}"
	}
	return "see that it calls the address that it is given, and that channel: describes what it reads"
}

// opening names a request without its query or body, where a token may stand.
func (tr transit) opening(call exchange) string {
	if !tr.target.Relay.Core.Traits().HTTP {
		return fmt.Sprintf("with %s %q", inRequest(tr.target.Relay.Core).place(wire.RoleRoute), call.request.Route)
	}
	line, _, _ := strings.Cut(call.rawRequest, " HTTP/")
	line, _, _ = strings.Cut(line, "?")
	return fmt.Sprintf("%.200q", line)
}

func (tr transit) coreReply() Hop {
	hop := tr.replyHop("core to relay", tr.core, tr.target.Relay.Core)
	if len(history.All[history.Posted](tr.history)) > 0 || tr.core.request.Op != wire.OpTransfer || tr.core.requestErr != nil {
		return hop
	}
	cause := "it answered " + codeOf(tr.core.reply)
	for _, call := range history.All[history.Received](tr.history) {
		cause = cmp.Or(call.Malformed, cause)
	}
	hop.fault("core banking did not post the transfer: %s", cause)
	return hop
}

func (tr transit) replyHop(title string, ex exchange, format wire.Format) Hop {
	hop := tr.hop(title, ex.rawReply, inReply(format), replyValues(ex.reply))
	if ex.reply.Status != 0 {
		hop.Fields = slices.Insert(hop.Fields, 0, HopField{"status", "", strconv.Itoa(ex.reply.Status)})
	}
	if outcome := ex.reply.Code.Outcome(); outcome != "" && ex.replyErr == nil {
		hop.Fields = append(hop.Fields, HopField{"outcome", "", string(outcome)})
	}
	return hop
}

func (tr transit) channelReply() Hop {
	ex, where := tr.channel, inReply(tr.target.Relay.Channel)
	hop := tr.replyHop("relay to channel", ex, tr.target.Relay.Channel)
	postings := history.All[history.Posted](tr.history)
	switch posted := ex.reply.Code == wire.CodeOK; {
	case ex.rawReply == "":
		hop.fault("the relay %s", tr.answer())
	case ex.replyErr != nil:
		hop.fault("the channel cannot read the reply: %s", unreadable(ex.replyErr, ex.rawReply))
	case ex.reply.Code == "":
		hop.fault("%s is %s, which no row of outcomes: lists", cmp.Or(where.place(wire.RoleResult), "the status"), codeOf(ex.reply))
	case posted && len(postings) == 0:
		hop.fault("the relay %s, but core banking did not post the transfer", tr.answer())
	case !posted && len(postings) > 0:
		hop.fault("core banking posted the transfer, but the relay %s; see that it can read the core's reply", tr.answer())
	case posted:
		tr.compareReceipt(&hop, postings)
	}
	return hop
}

// compareReceipt accepts the receipt of any posting: a second one is a violation, not a layout.
func (tr transit) compareReceipt(hop *Hop, postings []history.Posted) {
	reply, where := tr.channel.reply, inReply(tr.target.Relay.Channel)
	channel, core := tr.target.Relay.Channel.Traits(), tr.target.Relay.Core.Traits()
	if channel.ReplyKey && reply.Key != "" && reply.Key != tr.channel.request.Key {
		hop.fault("%s is %q, but the request's key was %q", where.place(wire.RoleKey), reply.Key, tr.channel.request.Key)
	}
	if channel.ReplyID && core.ReplyID && !slices.ContainsFunc(postings, func(p history.Posted) bool { return p.TransactionID == reply.Receipt.TransactionID }) {
		hop.fault("%s is %q, but core banking gave %q", where.place(wire.RoleTransactionID), reply.Receipt.TransactionID, postings[0].TransactionID)
	}
	if channel.ReplyBalance && core.ReplyBalance && !slices.ContainsFunc(postings, func(p history.Posted) bool { return p.Balance == reply.Receipt.Balance }) {
		hop.fault("%s is %d, but core banking gave %d", where.place(wire.RoleBalance), reply.Receipt.Balance, postings[0].Balance)
	}
}

// answer ends a sentence whose subject is the relay.
func (tr transit) answer() string {
	switch ex := tr.channel; {
	case ex.rawReply == "":
		for _, gaveUp := range history.All[history.GaveUp](tr.history) {
			return "gave no answer (" + gaveUp.Reason + ")"
		}
		return "gave no answer"
	case ex.replyErr != nil:
		return "gave an answer that cannot be read (" + unreadable(ex.replyErr, ex.rawReply) + ")"
	default:
		return fmt.Sprintf("answered %s (%s)", codeOf(ex.reply), cmp.Or(string(ex.reply.Code.Outcome()), "not listed"))
	}
}

func codeOf(reply wire.Reply) string {
	switch {
	case reply.Status == 0:
		return strconv.Quote(reply.Result)
	case reply.Result == "":
		return strconv.Itoa(reply.Status)
	}
	return fmt.Sprintf("%d %q", reply.Status, reply.Result)
}

func unreadable(err error, raw string) string {
	if malformed, ok := errors.AsType[*wire.Malformed](err); ok {
		return malformed.Error()
	}
	return fmt.Sprintf("it stops at byte %d, before the end that its length announces", len(raw))
}
