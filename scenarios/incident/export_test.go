package incident_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/incident"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// files are logs by name.
type files map[string]string

const header = "time,event,key,from,to,amount,code\n"

func (f files) save(t testing.TB) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		paths = append(paths, filepath.Join(dir, name))
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	slices.Sort(paths)
	return paths
}

func (f files) find(t *testing.T, options incident.Options) *incident.Result {
	t.Helper()
	set, err := logs.Read(t.Context(), f.save(t), logs.Map{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return incident.Find(set, options)
}

// export is one way in which the logs of a run reach an engineer.
type export struct {
	name string
	// hub adds what the relay itself logged. Without it, its restarts are in the channel's file.
	hub bool
	// grain is the resolution of the times, and skew how far core banking's clock is ahead.
	grain, skew time.Duration
	// whole hands over history.jsonl in place of logs.
	whole bool
}

func exports() []export {
	return []export{
		{name: "three logs", hub: true, grain: time.Microsecond},
		{name: "channel and core", grain: time.Millisecond},
		{name: "whole seconds", grain: time.Second},
		{name: "core clock behind", hub: true, grain: time.Millisecond, skew: -47 * time.Second},
		{name: "history", whole: true},
	}
}

// of writes down what the channel and core banking saw, and nothing of intents or faults.
func (e export) of(t *testing.T, h history.History) files {
	if e.whole {
		var text bytes.Buffer
		NewWithT(t).Expect(history.Write(&text, history.Run{}, []history.History{h})).To(Succeed())
		return files{"history.jsonl": text.String()}
	}
	f := files{}
	var channelLog, coreLog strings.Builder
	sent := map[int]history.Sent{}
	if output := history.All[history.Output](h); len(output) > 0 && strings.Contains(output[0].Text, `"2000-01-01T`) {
		h.Inputs.StartedAt = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // the hub logged virtual time
	}
	for _, event := range h.Events {
		at := h.Inputs.StartedAt.Add(event.At)
		channel := func(s history.Sent, code string) {
			t := s.Transfer
			fmt.Fprintf(&channelLog, "%s,%s,%s,%s,%s,%d,%s,%s\n", at.Truncate(e.grain).Format(e.layout()), event.Fact.Event(), s.Key, t.From, t.To, t.Amount, code, s.Op)
		}
		core := func(key string, t history.Transfer) {
			fmt.Fprintf(&coreLog, `{"time":%q,"event":%q,"key":%q,"from":%q,"to":%q,"amount":%d}`+"\n",
				at.Add(e.skew).Truncate(e.grain).Format(e.layout()), event.Fact.Event(), key, t.From, t.To, t.Amount)
		}
		switch fact := event.Fact.(type) {
		case history.Sent:
			if sent[fact.Request] = fact; fact.Flaw == "" {
				channel(fact, "")
			}
		case history.Answered:
			if sent[fact.Request].Flaw == "" {
				channel(sent[fact.Request], fact.Code)
			}
		case history.GaveUp:
			channel(sent[fact.Request], "")
		case history.Received:
			if fact.Op == history.OpTransfer {
				core(fact.Key, fact.Transfer)
			}
		case history.Posted:
			core(fact.Key, fact.Transfer)
		case history.Started:
			if fact.Restart && !e.hub {
				fmt.Fprintf(&channelLog, "%s,relay.restarted\n", at.Truncate(e.grain).Format(e.layout()))
			}
		case history.Output:
			if e.hub && !strings.HasPrefix(fact.Text, "[…]") {
				f["hub.log"] = fact.Text
			}
		}
	}
	f["channel.csv"], f["core.jsonl"] = strings.TrimSpace(header)+",op\n"+channelLog.String(), coreLog.String()
	return f
}

func (e export) layout() string {
	return map[time.Duration]string{time.Second: time.RFC3339, time.Millisecond: "2006-01-02T15:04:05.000Z07:00",
		time.Microsecond: "2006-01-02T15:04:05.000000Z07:00"}[e.grain]
}
