package checks

import (
	"fmt"

	"github.com/indoubt/indoubt/reports/history"
)

// books is a pipeline's history added up: the provider's truth beside all that was seen of the pipeline.
type books struct {
	inputs history.Inputs
	// transactions and accounts are in order of first mention, by anybody.
	transactions []*transaction
	accounts     []*account
	byRow        map[rowKey]*transaction
	byAccount    map[string]*account
	sightings    map[version]sighting
	// unlooked are the events that no look at the ledger has followed yet.
	unlooked  []version
	malformed string
	// offered and fetched are the last update of each item.
	offered, fetched map[string]int
	alerts           map[string]int
	// falls counts the changes that lowered a total, after each of which a budget can be crossed anew.
	falls int
	// caught are the violations that a moment was enough to show.
	caught []Violation
	// settled is nil unless the last update was waited for.
	settled *history.Settled
}

type rowKey struct{ account, id string }

type account struct {
	name, currency string
	budget         int64
	events         int
	// least and most bound every total that some mix of the provider's versions could add up to.
	least, most int64
}

type transaction struct {
	id      string
	account *account

	// The provider's side.
	issued, live, pending, replayed bool
	amount, least, most             int64
	hold, posting                   *transaction

	// The ledger's side. amounts are those that it has shown, and shown is the latest. rows counts its
	// rows now, by amount.
	amounts          []int64
	shown            int64
	rows             map[int64]int
	copies           int
	left, returned   bool
	doubled, besides bool

	// The topic's side. Events that have no amount are only counted.
	announced    []int64
	events       int
	amountless   int
	earlyAtAll   bool
	removalEvent bool
}

// version is a transaction at one amount, or at an unstated one.
type version struct {
	*transaction
	amount   int64
	unstated bool
}

// sighting is where a version has been seen.
type sighting struct {
	// issued and committed count the times that the provider and the ledger came to it, at first or
	// from another amount. published counts its events, repeats included.
	issued, committed, published int
	// early marks an event that was out while the ledger did not have the change yet.
	early bool
}

func keepBooks(h history.History) *books {
	b := &books{
		inputs: h.Inputs, byRow: map[rowKey]*transaction{}, byAccount: map[string]*account{}, sightings: map[version]sighting{},
		offered: map[string]int{}, fetched: map[string]int{}, alerts: map[string]int{},
	}
	var totals []history.Total
	for _, event := range h.Events {
		switch fact := event.Fact.(type) {
		case history.Updated:
			b.offered[fact.Item], b.settled = fact.Update, nil
			for _, change := range fact.Changes {
				b.change(change)
			}
		case history.Served:
			b.fetched[fact.Item] = max(b.fetched[fact.Item], fact.Through)
		case history.Published:
			b.publish(fact)
		case history.Looked:
			b.look(fact)
		case history.Totalled:
			totals = fact.Totals
		case history.Alerted:
			b.alert(fact.Crossing)
		case history.Settled:
			b.settled = &fact
		}
	}
	for _, total := range totals {
		b.account(total.Account).budget += total.Amount
	}
	return b
}

func (b *books) account(name string) *account {
	a := b.byAccount[name]
	if a == nil {
		a = &account{name: name}
		b.byAccount[name], b.accounts = a, append(b.accounts, a)
	}
	return a
}

func (b *books) transaction(account, id string) *transaction {
	t := b.byRow[rowKey{account, id}]
	if t == nil {
		t = &transaction{id: id, account: b.account(account)}
		b.byRow[rowKey{account, id}], b.transactions = t, append(b.transactions, t)
	}
	return t
}

// see marks a version, and returns what was known of it before.
func (b *books) see(t *transaction, amount int64, mark func(*sighting)) sighting {
	key := version{transaction: t, amount: amount}
	before := b.sightings[key]
	after := before
	mark(&after)
	b.sightings[key] = after
	return before
}

func (b *books) seen(t *transaction, amount int64) sighting {
	return b.sightings[version{transaction: t, amount: amount}]
}

func (b *books) change(c history.Change) {
	t := b.transaction(c.Account, c.ID)
	if c.Edit == history.EditResent {
		t.replayed = !t.live
		return
	}
	if !t.issued || t.amount != c.Amount {
		b.see(t, c.Amount, func(s *sighting) { s.issued++ })
	}
	before := t.share()
	t.issued, t.live, t.pending, t.amount = true, c.Edit != history.EditRemoved, c.Pending, c.Amount
	if t.share() < before {
		b.falls++
	}
	t.account.currency = c.Currency
	t.account.least += min(c.Amount-t.least, 0)
	t.account.most += max(c.Amount-t.most, 0)
	t.least, t.most = min(t.least, c.Amount), max(t.most, c.Amount)
	if c.Replaces != "" {
		t.hold = b.transaction(c.Account, c.Replaces)
		t.hold.posting = t
	}
}

// share is what the transaction adds to its account's true total.
func (t *transaction) share() int64 {
	if !t.live {
		return 0
	}
	return t.amount
}

func (b *books) publish(event history.Published) {
	if event.Malformed != "" {
		b.malformed = event.Malformed
		return
	}
	t := b.transaction(event.Account, event.ID)
	t.events++
	t.account.events++
	switch {
	case event.Removed:
		t.removalEvent = true
	case event.Amount == nil:
		t.amountless++
		b.unlooked = append(b.unlooked, version{transaction: t, unstated: true})
	case b.see(t, *event.Amount, func(s *sighting) { s.published++ }).published == 0:
		t.announced = append(t.announced, *event.Amount)
		b.unlooked = append(b.unlooked, version{transaction: t, amount: *event.Amount})
	}
}

func (b *books) look(look history.Looked) {
	for _, row := range look.Gone {
		if t := b.transaction(row.Account, row.ID); t.rows[row.Amount] > 0 {
			t.rows[row.Amount]--
			t.copies--
		}
	}
	for _, row := range look.Appeared {
		b.appear(b.transaction(row.Account, row.ID), row.Amount)
	}
	for _, row := range look.Gone {
		t := b.transaction(row.Account, row.ID)
		t.left = t.left || t.copies == 0
	}
	for _, row := range look.Appeared {
		t := b.transaction(row.Account, row.ID)
		b.catchTwice(t)
		b.catchTogether(t.hold, t)
		b.catchTogether(t, t.posting)
	}
	// While a change is the provider's latest, nothing can have replaced it in the ledger. So if
	// the ledger lacks it after its event was read, the event ran ahead of the commit.
	for _, v := range b.unlooked {
		if v.unstated {
			v.earlyAtAll = v.earlyAtAll || v.live && v.copies == 0
		} else if v.live && v.transaction.amount == v.amount && v.rows[v.amount] == 0 {
			b.see(v.transaction, v.amount, func(s *sighting) { s.early = true })
		}
	}
	b.unlooked = b.unlooked[:0]
}

func (b *books) appear(t *transaction, amount int64) {
	if t.rows == nil {
		t.rows = map[int64]int{}
	}
	t.rows[amount]++
	t.copies++
	t.returned = t.returned || !t.live && (t.left || t.replayed)
	if len(t.amounts) > 0 && t.shown == amount {
		return
	}
	t.shown = amount
	if b.see(t, amount, func(s *sighting) { s.committed++ }).committed == 0 {
		t.amounts = append(t.amounts, amount)
	}
}

func (b *books) catchTwice(t *transaction) {
	if t.copies > 1 && !t.doubled {
		t.doubled = true
		b.caught = append(b.caught, Violation{Check: ExtraTransaction, Subject: t.id,
			Message: fmt.Sprintf("The ledger held %s %s.", t, times(t.copies))})
	}
}

func (b *books) catchTogether(hold, posting *transaction) {
	if hold != nil && posting != nil && hold.copies > 0 && posting.copies > 0 && !hold.besides {
		hold.besides = true
		b.caught = append(b.caught, Violation{Check: ExtraTransaction, Subject: hold.id, Message: fmt.Sprintf(
			"The ledger held %s beside %s, which replaces it. Together they show %s, against the true %s.",
			hold, posting, hold.account.money(hold.amount+posting.amount), hold.account.money(posting.amount))})
	}
}

func (b *books) alert(crossing string) {
	if b.alerts[crossing]++; b.alerts[crossing] == b.falls+2 {
		b.caught = append(b.caught, Violation{Check: DuplicateAlert, Subject: crossing, Message: fmt.Sprintf(
			"The alert %q was raised %s, and the budget can have been crossed only %s.", crossing, times(b.falls+2), times(b.falls+1))})
	}
}

// unfetched returns the earliest item's last update that the pipeline has not been served in full, or 0.
func (b *books) unfetched() (update int) {
	for item, offered := range b.offered {
		if b.fetched[item] < offered && (update == 0 || offered < update) {
			update = offered
		}
	}
	return update
}

func (a *account) money(minor int64) string {
	if a.currency == "" {
		return fmt.Sprintf("%d minor units", minor)
	}
	return history.Major(minor, a.currency) + " " + a.currency
}

func (t *transaction) String() string {
	switch {
	case !t.issued:
		return fmt.Sprintf("%q of account %q", t.id, t.account.name)
	case t.pending:
		return fmt.Sprintf("the hold %q (%s)", t.id, t.account.money(t.amount))
	}
	return fmt.Sprintf("%q (%s)", t.id, t.account.money(t.amount))
}
