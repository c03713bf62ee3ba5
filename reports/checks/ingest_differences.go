package checks

import (
	"fmt"

	"github.com/indoubt/indoubt/reports/plain"
)

// This file compares the pipeline's last state with the provider's. A difference rests on the clock
// if a correct pipeline passes through it on its way, so that a slow machine could have left it there.

type differences []Violation

func (d *differences) add(clock bool, check Name, subject, message string) {
	*d = append(*d, Violation{Check: check, Subject: subject, Message: plain.Sentence(message), Clock: clock})
}

// after says how long the pipeline was given.
func (b *books) after() string {
	if b.settled == nil || !b.settled.Expired {
		return "at the end"
	}
	return "after " + plain.Duration(b.inputs.Timeouts.Settle) + " to catch up"
}

func (b *books) ledgerDifferences() (d differences) {
	for _, t := range b.transactions {
		switch {
		case t.copies == 0 && t.live && t.left:
			d.add(false, LostTransaction, t.id, fmt.Sprintf("the ledger had %s and dropped it, although the provider never removed it", t))
		case t.copies == 0 && t.live:
			d.add(true, LostTransaction, t.id, fmt.Sprintf("the ledger lacks %s %s", t, b.after()))
		case t.copies == 0:
		case !t.issued:
			d.add(false, ExtraTransaction, t.id, fmt.Sprintf("the ledger holds %s, which the provider never sent", t))
		case t.returned:
			d.add(false, ExtraTransaction, t.id, fmt.Sprintf("the provider removed %s, and the ledger took it in again when it was sent once more", t))
		case !t.live:
			d.add(true, ExtraTransaction, t.id, fmt.Sprintf("the provider removed %s, and the ledger still holds it %s", t, b.after()))
		default:
			b.amountDifference(&d, t)
		}
	}
	return d
}

func (b *books) amountDifference(d *differences, t *transaction) {
	for _, amount := range t.amounts {
		if amount != t.amount && t.rows[amount] > 0 {
			d.add(b.seen(t, amount).issued > 0, WrongAmount, t.id, fmt.Sprintf("the ledger has %q at %s %s, against the true %s",
				t.id, t.account.money(amount), b.after(), t.account.money(t.amount)))
		}
	}
}

func (b *books) downstreamDifferences() (d differences) {
	if b.inputs.Ingest.Budget {
		for _, row := range b.reconcile() {
			if a := b.byAccount[row.Account]; row.BudgetDiffers {
				d.add(a.least <= a.budget && a.budget <= a.most, WrongBudget, a.name, fmt.Sprintf(
					"the budget of account %q stands at %s %s, against the true %s", a.name, a.money(a.budget), b.after(), a.money(row.Provider.Total)))
			}
		}
	}
	for _, t := range b.transactions {
		b.eventDifferences(&d, t)
	}
	return d
}

func (b *books) eventDifferences(d *differences, t *transaction) {
	if b.inputs.Ingest.Events {
		b.lostEvents(d, t)
		b.phantomEvents(d, t)
	}
}

func (b *books) lostEvents(d *differences, t *transaction) {
	lost := func(change string) {
		message := fmt.Sprintf("the ledger %s, and no event says so %s", change, b.after())
		if b.malformed != "" {
			message += ". The topic has a message that could not be read: " + b.malformed
		}
		d.add(true, LostEvent, t.id, message)
	}
	spare := t.amountless
	for _, amount := range t.amounts {
		// Repeats only add events and order changes no count, so too few is a loss either way.
		s := b.seen(t, amount)
		due := max(min(s.committed, s.issued), 1)
		if s.published >= due {
			continue
		}
		switch spare -= due - s.published; {
		case spare >= 0:
		case due > 1 && s.published+t.amountless > 0:
			lost(fmt.Sprintf("changed %q back to %s", t.id, t.account.money(amount)))
		default:
			lost(fmt.Sprintf("stored %q at %s", t.id, t.account.money(amount)))
		}
	}
	if t.left && t.copies == 0 && !t.removalEvent {
		lost(fmt.Sprintf("removed %s", t))
	}
}

// phantomEvents needs more than the ledger's never having been seen with a change, since a look
// can miss a short-lived one: either the provider never made it, or its event came ahead of it.
func (b *books) phantomEvents(d *differences, t *transaction) {
	for _, amount := range t.announced {
		if s := b.seen(t, amount); s.committed == 0 && (s.early || s.issued == 0) {
			d.add(t.live && t.amount == amount, PhantomEvent, t.id,
				fmt.Sprintf("an event announced %q at %s, and the ledger never held that", t.id, t.account.money(amount)))
		}
	}
	if t.amountless > 0 && len(t.amounts) == 0 && (t.earlyAtAll || !t.issued) {
		d.add(t.live, PhantomEvent, t.id, fmt.Sprintf("an event announced %s, and the ledger never held it", t))
	}
	if t.removalEvent && !t.left && t.posting == nil && (t.live || !t.issued) {
		d.add(false, PhantomEvent, t.id, fmt.Sprintf("an event announced the removal of %s, which neither the provider nor the ledger removed", t))
	}
}
