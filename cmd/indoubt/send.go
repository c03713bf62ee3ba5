package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/indoubt/indoubt/fixtures/channel"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

type sendFlags struct {
	target   string
	lookup   bool
	timeout  time.Duration
	key      string
	transfer wire.Transfer
}

func sendCommand() *cobra.Command {
	var f sendFlags
	cmd := &cobra.Command{
		Use:   "send ADDR",
		Short: "Send one transfer or lookup to a running relay",
		Long: `Send one transfer or lookup to a running relay, in the format of the target's channel, and never
twice. Exit status: 0 posted, 1 failed or not sent, 3 unknown or no answer.`,
		Example: `  indoubt send 127.0.0.1:9000 --amount 50000 --memo rent
  indoubt send 127.0.0.1:9000 --lookup --key 7F3K9Q2M8X4T6B1N5R7W3Y9C2H8D4J6L`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	registerTarget(cmd, &f.target)
	flags := cmd.Flags()
	flags.StringVar(&f.key, "key", "", "the GUID (default: a new one)")
	flags.BoolVar(&f.lookup, "lookup", false, "ask what became of --key")
	flags.StringVar(&f.transfer.From, "from", "1000000001", "the payer's account")
	flags.StringVar(&f.transfer.To, "to", "2000000001", "the payee's account")
	flags.Int64Var(&f.transfer.Amount, "amount", 50000, "the amount, in minor units")
	flags.StringVar(&f.transfer.Currency, "currency", "KRW", "the currency")
	flags.StringVar(&f.transfer.Memo, "memo", "", "the memo")
	flags.DurationVar(&f.timeout, "timeout", 0, "how long to wait (default: the target's answer time)")
	return cmd
}

func (f *sendFlags) run(cmd *cobra.Command, args []string) error {
	relay, err := resolveRelay(f.target)
	if err != nil {
		return err
	}
	if _, _, err := net.SplitHostPort(args[0]); err != nil {
		return err
	}
	format := relay.Relay.Channel
	request := wire.Request{Op: wire.OpTransfer, Key: cmp.Or(f.key, newKey(format.Traits())), Transfer: f.transfer}
	if f.lookup && f.key == "" {
		return errors.New("--lookup needs --key")
	} else if f.lookup {
		request = wire.Request{Op: wire.OpLookup, Key: f.key}
	}
	sender := channel.Channel{Format: format, Patience: cmp.Or(f.timeout, relay.Timeouts.Answer),
		Dial: func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", args[0]) }}
	answer, err := sender.Send(cmd.Context(), channel.Message{Request: request})
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, "key     ", request.Key)
	if answer.Unconnected {
		return exitError{exitViolation, errors.New("not sent: " + answer.Trouble)}
	} else if answer.Trouble != "" {
		return exitError{exitInconclusive, errors.New(plain.Line(answer.Trouble))}
	}
	fmt.Fprintf(out, "answer   %s (%s)\n", plain.Line(answer.Code), cmp.Or(answer.Outcome.Words(), "not in the target's outcomes"))
	switch answer.Outcome {
	case history.OutcomePosted:
		fmt.Fprintf(out, "id       %s\nbalance  %d\n", plain.Line(answer.Reply.Receipt.TransactionID), answer.Reply.Receipt.Balance)
		return nil
	case history.OutcomeFailed, history.OutcomeNotSent:
		return exitError{exitViolation, nil}
	}
	return exitError{exitInconclusive, nil}
}

func newKey(traits wire.Traits) string {
	key := (rand.Text() + rand.Text())[:min(cmp.Or(traits.KeyLength, 32), 32)]
	if traits.DigitKeys {
		return strings.Map(func(r rune) rune { return '1' + r%9 }, key)
	}
	return key
}
