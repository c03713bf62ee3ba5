package explore

import (
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

const hotel = "Harbour Hotel"

func update(u scenarios.Update) scenarios.Step {
	return scenarios.Step{IngestStep: scenarios.IngestStep{Update: &u}}
}

func adding(purchases ...scenarios.Purchase) scenarios.Step {
	return update(scenarios.Update{Add: purchases})
}

// opening starts every schedule with a hold and a purchase, for the later changes to act on.
func opening() scenarios.Step {
	return adding(scenarios.Purchase{As: "hold", Amount: "320.00", Merchant: hotel, Pending: true}, scenarios.Purchase{As: "lunch", Amount: "10.00"})
}

// holdPosts is the update that faults are aimed at. It adds, removes and has several pages, and it
// is large enough to cross a budget.
func holdPosts(suffix string) scenarios.Step {
	return update(scenarios.Update{PageSize: 2, Add: []scenarios.Purchase{
		{As: "stay" + suffix, Amount: "345.82", Merchant: hotel, Replaces: "hold"}, {As: "sofa" + suffix, Amount: "25000.00"},
	}})
}

func purchase(suffix string) scenarios.Step {
	return adding(scenarios.Purchase{As: "lamp" + suffix, Amount: "80.00"})
}

// changes is all that can happen to an item's data. The suffix keeps the names of two changes apart.
func changes() []func(suffix string) scenarios.Step {
	fixed := func(u scenarios.Update) func(string) scenarios.Step {
		return func(string) scenarios.Step { return update(u) }
	}
	one := func(p scenarios.Purchase, u scenarios.Update) func(string) scenarios.Step {
		return func(suffix string) scenarios.Step {
			named, with := p, u
			named.As += suffix
			with.Add = []scenarios.Purchase{named}
			return update(with)
		}
	}
	stay := scenarios.Purchase{As: "stay", Amount: "345.82", Merchant: hotel}
	named := stay
	named.Replaces = "hold"
	return []func(string) scenarios.Step{
		holdPosts,
		fixed(scenarios.Update{Remove: []string{"hold"}}),
		fixed(scenarios.Update{Resend: []string{"hold", "lunch"}}),
		purchase,
		fixed(scenarios.Update{Modify: map[string]string{"lunch": "12.00"}}),
		fixed(scenarios.Update{Remove: []string{"lunch"}}),
		one(named, scenarios.Update{PageSize: 1, RemovalsFirst: true}),
		one(stay, scenarios.Update{Remove: []string{"hold"}}),
		one(stay, scenarios.Update{Remove: []string{"hold"}, PageSize: 1, RemovalsFirst: true}),
		one(scenarios.Purchase{As: "second-lunch", Amount: "10.00", Merchant: "lunch"}, scenarios.Update{}),
		one(scenarios.Purchase{As: "bicycle", Amount: "320.00"}, scenarios.Update{}),
		one(scenarios.Purchase{As: "laptop", Amount: "575.67"}, scenarios.Update{}),
		one(scenarios.Purchase{As: "refund", Amount: "-19.99"}, scenarios.Update{}),
		one(scenarios.Purchase{As: "noodles", Amount: "980", Currency: "JPY"}, scenarios.Update{}),
		one(scenarios.Purchase{As: "unannounced", Amount: "7.00"}, scenarios.Update{Webhooks: new(0)}),
		one(scenarios.Purchase{As: "dinner", Amount: "32.00"}, scenarios.Update{Item: "bob"}),
	}
}

// meanwhile is what can happen while a fault holds an update up.
func meanwhile() [][]scenarios.Step {
	return [][]scenarios.Step{
		{{Wait: "2*read"}},
		{update(scenarios.Update{Item: "bob", Purchases: 1}), {Wait: "0.8*read"}},
		{update(scenarios.Update{Item: "bob", Purchases: 1}), {Wait: "read/4"}, heal()},
		{{Wait: "read/2"}, restart()},
		{{Wait: "read/2"}, withdrawal()},
	}
}

// withdrawal removes what holdPosts has added, so that a second try does not write the same again.
func withdrawal() scenarios.Step { return update(scenarios.Update{Remove: []string{"stay"}}) }

// during is what is worth trying while an action's effect lasts. A dead process meets only the data
// that has changed by the time of its restart.
func during(action history.Action) [][]scenarios.Step {
	switch action {
	case history.ActionLatency, history.ActionStall, history.ActionRefuse:
		return meanwhile()
	case history.ActionKill:
		return [][]scenarios.Step{{withdrawal()}}
	}
	return nil
}

// ingestKinds names what a step adds to a cause. A plain purchase adds nothing.
func ingestKinds(step scenarios.Step) (kinds []string) {
	if step.Workers > 1 {
		return []string{"two workers"}
	}
	u := step.Update
	if u == nil {
		return nil
	}
	replaces := false
	for _, p := range u.Add {
		replaces = replaces || p.Replaces != ""
	}
	for kind, is := range map[string]bool{
		"removal": len(u.Remove) > 0 || replaces, "modification": len(u.Modify) > 0, "re-sent data": len(u.Resend) > 0,
		"lost webhook": u.Webhooks != nil && *u.Webhooks == 0,
	} {
		if is {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func plainerIngestStep(step scenarios.Step) (plainer []scenarios.Step) {
	if step.Update == nil {
		return nil
	}
	if u := *step.Update; u.PageSize != 0 || u.Background {
		u.PageSize, u.RemovalsFirst, u.Background = 0, false, false
		plainer = append(plainer, update(u))
	}
	for i := 0; len(step.Update.Add) > 1 && i < len(step.Update.Add); i++ {
		u := *step.Update
		u.Add = append(u.Add[:i:i], u.Add[i+1:]...)
		plainer = append(plainer, update(u))
	}
	return plainer
}
