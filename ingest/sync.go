package ingest

import (
	"context"
	"fmt"

	"github.com/indoubt/indoubt/ingest/txn"
)

// sync brings one item up to date. It always starts from the committed cursor, which is what the
// provider asks for after any failure, and makes a commit of unknown outcome harmless.
func (p *Pipeline) sync(ctx context.Context, item string) error {
	cursor, err := p.Ledger.Cursor(ctx, item)
	if err != nil {
		return err
	}
	first, err := p.fetch(ctx, item, cursor)
	if err != nil {
		return err
	}
	if !first.Empty() && p.Hints.Committed(ctx, item, cursor, first) {
		p.metrics.hinted.Inc()
		first = txn.Page{Next: first.Next, More: first.More}
	}
	if first.Empty() && !first.More && first.Next == cursor {
		return nil
	}
	var last txn.Page
	events, err := p.Ledger.Commit(ctx, item, cursor, func(yield func(txn.Page, error) bool) {
		for page, err := range p.pages(ctx, item, first) {
			if last = page; !yield(page, err) {
				return
			}
		}
	})
	// After an error too: the commit may have succeeded unseen.
	p.eventsDue.ring()
	if err != nil {
		return err
	}
	p.metrics.changes.Add(float64(events))
	if !last.Empty() {
		p.Hints.Remember(ctx, item, last)
	}
	return nil
}

// pages yields first and the rest of its update. It fetches one page ahead, while the caller stores one.
func (p *Pipeline) pages(ctx context.Context, item string, first txn.Page) txn.Pages {
	return func(yield func(txn.Page, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		page, err := first, error(nil)
		for err == nil && page.More {
			current, fetched := page, make(chan struct{})
			go func() {
				defer close(fetched)
				page, err = p.fetch(ctx, item, current.Next)
			}()
			wanted := yield(current, nil)
			if !wanted {
				cancel()
			}
			<-fetched
			if !wanted {
				return
			}
		}
		yield(page, err)
	}
}

// fetch gets a page and archives it, so that nothing is in the ledger without its source.
func (p *Pipeline) fetch(ctx context.Context, item, cursor string) (txn.Page, error) {
	page, err := p.Source.Page(ctx, item, cursor)
	if err != nil || page.Empty() {
		return page, err
	}
	if err := p.Archive.Keep(ctx, item, page.Raw); err != nil {
		return page, fmt.Errorf("keeping the raw page: %w", err)
	}
	p.metrics.pages.Inc()
	p.logRejected("item", item, page.Rejected)
	return page, nil
}
