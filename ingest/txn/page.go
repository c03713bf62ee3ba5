package txn

import (
	"cmp"
	"iter"
	"slices"
)

// Page is one reply of the provider.
type Page struct {
	// Upserts are the added transactions, then the modified ones.
	Upserts  []Transaction
	Removed  []Key
	Rejected []Rejected
	// Next is the cursor after this page, and More says whether the update goes on.
	Next string
	More bool
	// Raw is the reply as it arrived.
	Raw []byte
}

// Pages yields the pages of one update in order. An error ends it, and voids the pages before.
type Pages = iter.Seq2[Page, error]

// Empty reports whether the page carries no record.
func (p *Page) Empty() bool { return len(p.Upserts)+len(p.Removed)+len(p.Rejected) == 0 }

// Collapse gives the page's net effect: every key at most once in each list, in key order.
// The last content of a key wins, and a posted transaction removes the hold that it names.
func (p *Page) Collapse() (upserts []*Transaction, removed []Key) {
	removed = slices.Clone(p.Removed)
	order := make([]int, len(p.Upserts))
	for i := range p.Upserts {
		order[i] = i
		if t := &p.Upserts[i]; t.Hold != "" && t.Hold != t.ID && !t.Pending {
			removed = append(removed, Key{t.Account, t.Hold})
		}
	}
	// The latest of a key comes first. A stable sort would do the same at twice the cost.
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(p.Upserts[a].Compare(p.Upserts[b].Key), b-a) })
	upserts = make([]*Transaction, len(order))
	for i, at := range order {
		upserts[i] = &p.Upserts[at]
	}
	slices.SortFunc(removed, Key.Compare)
	return slices.CompactFunc(upserts, func(a, b *Transaction) bool { return a.Key == b.Key }), slices.Compact(removed)
}
