package incident_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/indoubt/indoubt/fixtures/builtin"
	"github.com/indoubt/indoubt/reports/checks"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
	"github.com/indoubt/indoubt/scenarios/catalog"
	"github.com/indoubt/indoubt/scenarios/incident"
	"github.com/indoubt/indoubt/scenarios/simulate"
)

// night is a failing run: a defect under one of the catalogue's scenarios.
type night struct {
	defect, scenario string
	check            checks.Name
	sender           incident.Sender
}

func nights() []night {
	const twice = checks.DuplicateTransfer
	return []night{
		{"library-resends", "reply-lost-after-commit", twice, incident.ByRelay},
		{"pooled-resend", "reply-lost-by-close-reused", twice, incident.ByRelay},
		{"retry-on-timeout", "late-reply", twice, incident.ByRelay},
		{"timeout-is-failure", "late-commit-channel-retries", twice, incident.ByChannel},
		{"unknown-sent-at-restart", "restart-after-unknown", twice, incident.ByRecovery},
		{"keys-in-memory", "kill-after-answer", twice, incident.ByChannel},
		{"error-is-not-sent", "reply-lost-after-commit", checks.FalseNotSent, incident.Nobody},
		{"", "channel-takes-unknown-for-failure", checks.ChannelResend, incident.ByChannel},

		{"error-is-not-sent", "late-commit", checks.FalseNotSent, incident.Nobody},
		{"retry-on-gateway-error", "gateway-503", twice, incident.ByRelay},
		{"unknown-sent-later", "reply-lost-after-commit", twice, incident.ByRelay},
		{"keys-written-late", "kill-at-received", twice, incident.ByChannel},
		{"keys-without-lock", "resend-at-once", twice, incident.ByChannel},
		{"unknown-key-sent-again", "resend-after-unknown", twice, incident.ByChannel},
		{"gateway-error-is-failure", "gateway-504", checks.FalseFailure, incident.Nobody},
		{"junk-is-failure", "junk-reply", checks.FalseFailure, incident.Nobody},
		{"refused-resend-is-not-sent", "reply-lost-after-commit-then-refused", checks.FalseNotSent, incident.Nobody},
		{"not-found-is-final", "lookup-overtakes-call", checks.FalseFailure, incident.Nobody},
		{"unseen-is-final", "lookup-overtakes-request", checks.FalseFailure, incident.Nobody},
		{"restart-fails-unfinished", "kill-then-lookup", checks.FalseFailure, incident.Nobody},
		{"lookup-refused-is-not-sent", "lookup-refused", checks.FalseNotSent, incident.Nobody},
		{"lookup-error-is-failure", "lookup-gets-500", checks.FalseFailure, incident.Nobody},
		{"in-progress-is-failure", "lookup-in-progress", checks.FalseFailure, incident.Nobody},
		{"amount-in-32-bits", "large-amount", checks.UnrequestedPosting, incident.Nobody},
	}
}

func stageOf(t *testing.T, defect string) scenarios.Stage {
	ref := builtin.DefaultRef
	if defect != "" {
		ref = "defect:" + defect
	}
	target, err := builtin.Resolve(ref)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return scenarios.Stage{Target: target}
}

func simulated(t *testing.T, defect string) scenarios.Player {
	player, err := simulate.New(stageOf(t, defect))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return player
}

func catalogue(t *testing.T) []scenarios.Scenario {
	all, err := catalog.Or(history.KindRelay, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return all
}

func (n night) run(t *testing.T, all []scenarios.Scenario, on scenarios.Player) history.History {
	i := slices.IndexFunc(all, func(s scenarios.Scenario) bool { return s.Name == n.scenario })
	return on.Play(t.Context(), scenarios.Take{Scenario: all[i], Seed: 1})
}

// prove imports a night's logs, and runs the scenario's file on the defect and on the hub.
func (n night) prove(t *testing.T, e export, h history.History, defect, hub scenarios.Player) {
	g, logs := NewWithT(t), e.of(t, h)
	var options incident.Options
	if !e.hub && !e.whole {
		options.Target = builtin.Relay() // these logs do not say that a key may be sent again
	}
	result := logs.find(t, options)
	g.Expect(result.Incidents).To(BeNumerically(">", 0), "%v\n%v", result.Findings, logs)
	found := result.Findings[0]
	g.Expect(found.Checks[0]).To(Equal(n.check), "%v", logs)
	g.Expect(found.RelayBlamed()).To(Equal(n.defect != ""))
	g.Expect(found.Sender).To(Equal(n.sender), "%v", logs)

	text, err := result.Explain(found, found.Name()).Replay.Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	scenario, err := scenarios.Parse("incident.yaml", text)
	g.Expect(err).NotTo(HaveOccurred())
	scenario.File = "incident.yaml"
	take := scenarios.Take{Scenario: scenario, Seed: 1}
	fixed := checks.Judge(hub.Play(t.Context(), take))
	if fixed.NeedsConfirming() { // as in a run, a finding that rests on the clock is no verdict yet
		fixed = checks.Confirm(fixed, checks.Judge(hub.Play(t.Context(), take)))
	}
	g.Expect(fixed).To(HaveField("Verdict", checks.Pass), "%s\n%+v", text, fixed)
	if n.defect == "" {
		g.Expect(fixed.Notes).To(ContainElement(HaveField("Check", n.check)), "%s", text)
	} else {
		g.Expect(checks.Judge(defect.Play(t.Context(), take)).Violations).To(ContainElement(HaveField("Check", n.check)), "%s\n%v", text, logs)
	}
}

func TestLogsOfARunOnSocketsGiveAScenarioThatRepeatsIt(t *testing.T) {
	all := catalogue(t)
	for _, n := range nights()[:8] {
		t.Run(n.defect+" "+n.scenario, func(t *testing.T) {
			t.Parallel()
			defect, hub := stageOf(t, n.defect), stageOf(t, "")
			hub.Target.Timeouts.Watch = 300 * time.Millisecond
			if n.sender != incident.ByRecovery { // no step waits for its call, so only the full watch is sure to see it
				defect.Target.Timeouts.Watch = hub.Target.Timeouts.Watch
			}
			n.prove(t, exports()[0], n.run(t, all, defect), defect, hub)
		})
	}
}

func TestEveryExportOfARunGivesAScenarioThatRepeatsIt(t *testing.T) {
	all := catalogue(t)
	for _, n := range nights() {
		defect, hub := simulated(t, n.defect), simulated(t, "")
		h := n.run(t, all, defect)
		for _, e := range exports() {
			t.Run(n.defect+" "+n.scenario+" "+e.name, func(t *testing.T) { n.prove(t, e, h, defect, hub) })
		}
	}
}

func TestLogsOfTheCorrectHubNeverBlameIt(t *testing.T) {
	hub := simulated(t, "")
	for _, scenario := range catalogue(t) {
		h := hub.Play(t.Context(), scenarios.Take{Scenario: scenario, Seed: 1})
		if len(history.All[history.Posted](h)) == 0 {
			continue
		}
		resends := len(checks.Judge(h).Notes)
		for _, e := range exports() {
			logs := e.of(t, h)
			// Each log may be the only one, or the only one that is missing.
			subsets := []files{logs}
			for name, text := range logs {
				rest := maps.Clone(logs)
				if delete(rest, name); len(rest) > 1 && e.skew == 0 {
					subsets = append(subsets, files{name: text}, rest)
				}
			}
			for i, subset := range subsets {
				result := subset.find(t, incident.Options{})
				if slices.ContainsFunc(result.Findings, incident.Finding.RelayBlamed) || i == 0 && len(result.Findings) != resends {
					t.Errorf("%s, %s: found %+v in %v", scenario.Name, e.name, result.Findings, subset)
				}
			}
		}
	}
}
