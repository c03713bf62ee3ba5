package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/indoubt/indoubt/fixtures/provider"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios/taps"
)

// IngestStep has the steps of a pipeline's scenario.
type IngestStep struct {
	Update *Update `yaml:"update,omitempty,flow"`
	// Sweep aims its fault at the first passing of a point, then with a new update at the second,
	// and so on until the pipeline has no more.
	Sweep *Fault `yaml:"sweep,omitempty,flow"`
	// Workers starts more processes of the target, up to this number. Webhooks go to each in turn.
	Workers int `yaml:"workers,omitempty"`
	// Settle heals every link, restarts what was killed, and waits for the pipeline to catch up.
	Settle bool `yaml:"settle,omitempty"`
}

// Update is news at the provider, and its webhook. The step waits until the ledger has it or, once
// there are faults about, until those that were armed for it have fired.
type Update struct {
	// Item is whose news it is: alice's, unless it says otherwise.
	Item   string            `yaml:"item,omitempty"`
	Add    []Purchase        `yaml:"add,omitempty"`
	Modify map[string]string `yaml:"modify,omitempty"`
	Remove []string          `yaml:"remove,omitempty"`
	Resend []string          `yaml:"resend,omitempty"`
	// Purchases adds so many made-up transactions.
	Purchases int `yaml:"purchases,omitempty"`

	PageSize      int  `yaml:"page_size,omitempty"`
	RemovalsFirst bool `yaml:"removals_first,omitempty"`
	// Webhooks is how many are sent at once, if not one.
	Webhooks *int `yaml:"webhooks,omitempty"`
	// Background goes on to the next step without waiting.
	Background bool `yaml:"background,omitempty"`
	// Overtake waits until the update is committed while an earlier fault still holds another back.
	Overtake bool `yaml:"overtake,omitempty"`
	// Unhealed waits until the ledger has the update although the faults still stand.
	Unhealed bool `yaml:"unhealed,omitempty"`
}

// Purchase is a new transaction. Its account is the item's one in its currency.
type Purchase struct {
	As string `yaml:"as"`
	// Amount is in major units, such as 345.82. A refund is negative.
	Amount   string `yaml:"amount"`
	Currency string `yaml:"currency,omitempty"`
	Merchant string `yaml:"merchant,omitempty"`
	Pending  bool   `yaml:"pending,omitempty"`
	// Replaces names a hold, which the same update removes unless it is gone already.
	Replaces string `yaml:"replaces,omitempty"`
}

// TransactionID returns the provider's id for a transaction that a scenario has named.
func TransactionID(name string) string { return taps.IDPrefix + name }

const defaultItem = "alice"

func (u Update) item() string { return cmp.Or(u.Item, defaultItem) }

func (u Update) webhooks() int {
	if u.Webhooks == nil {
		return 1
	}
	return *u.Webhooks
}

// script is a scenario's transactions so far. Validation and the run both follow the steps with one.
type script struct {
	named map[string]*scripted
	// currencies has each item's latest.
	currencies map[string]string
	batches    int
	// replays reports that a removed transaction has been sent again.
	replays bool
}

type scripted struct {
	item, currency   string
	pending, removed bool
}

func newScript() *script {
	return &script{named: map[string]*scripted{}, currencies: map[string]string{}}
}

// compile turns a step into the provider's update.
func (s *script) compile(u Update) (provider.Update, *problem) {
	out := provider.Update{PageSize: u.PageSize, RemovedFirst: u.RemovalsFirst}
	item := u.item()
	for i, name := range u.Resend {
		t, p := s.find(item, name)
		if p != nil {
			return out, p.under(fmt.Sprintf(".resend[%d]", i))
		}
		out.Resent, s.replays = append(out.Resent, TransactionID(name)), s.replays || t.removed
	}
	if s.batches++; u.Purchases > 0 {
		out.Added = provider.Purchases(TransactionID(fmt.Sprintf("batch_%d_", s.batches)), u.Purchases)
	}
	for i, purchase := range u.Add {
		if p := s.add(&out, item, purchase); p != nil {
			return out, p.under(fmt.Sprintf(".add[%d]", i))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.Modify)) {
		if p := s.modify(&out, item, name, u.Modify[name]); p != nil {
			return out, p.under(".modify." + name)
		}
	}
	for i, name := range u.Remove {
		t, p := s.findLive(item, name)
		if p != nil {
			return out, p.under(fmt.Sprintf(".remove[%d]", i))
		}
		out.Removed, t.removed = append(out.Removed, TransactionID(name)), true
	}
	s.currencies[item] = cmp.Or(s.currencies[item], "USD")
	return out, nil
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func (s *script) add(out *provider.Update, item string, purchase Purchase) *problem {
	currency := cmp.Or(purchase.Currency, "USD")
	amount, err := history.Minor(purchase.Amount, currency)
	switch {
	case s.named[purchase.As] != nil:
		return problemf(".as", "the name %q is already taken", purchase.As)
	case !currencyCode.MatchString(currency):
		return problemf(".currency", "the currency is an ISO 4217 code, such as USD")
	case err != nil:
		return &problem{".amount", err.Error()}
	}
	t := provider.Transaction{ID: TransactionID(purchase.As), Amount: amount, Currency: currency,
		Name: cmp.Or(purchase.Merchant, purchase.As), Pending: purchase.Pending}
	if purchase.Replaces != "" {
		hold, p := s.find(item, purchase.Replaces)
		if p != nil {
			return p.under(".replaces")
		}
		if !hold.pending || purchase.Pending || hold.currency != currency {
			return problemf(".replaces", "only a posted transaction replaces a pending one, in the same currency")
		}
		if t.Replaces = TransactionID(purchase.Replaces); !hold.removed {
			out.Removed, hold.removed = append(out.Removed, t.Replaces), true
		}
	}
	out.Added = append(out.Added, t)
	s.named[purchase.As], s.currencies[item] = &scripted{item: item, currency: currency, pending: purchase.Pending}, currency
	return nil
}

func (s *script) modify(out *provider.Update, item, name, major string) *problem {
	t, p := s.findLive(item, name)
	if p != nil {
		return p
	}
	amount, err := history.Minor(major, t.currency)
	if err != nil {
		return &problem{"", err.Error()}
	}
	out.Modified = append(out.Modified, provider.Modification{ID: TransactionID(name), Amount: amount})
	return nil
}

func (s *script) find(item, name string) (*scripted, *problem) {
	t := s.named[name]
	switch {
	case t == nil:
		return nil, problemf("", "no transaction named %q has been added before this", name)
	case t.item != item:
		return nil, problemf("", "%q belongs to item %q, and this update is for %q", name, t.item, item)
	}
	return t, nil
}

func (s *script) findLive(item, name string) (*scripted, *problem) {
	t, p := s.find(item, name)
	if p == nil && t.removed {
		p = problemf("", "%q has been removed already", name)
	}
	return t, p
}
