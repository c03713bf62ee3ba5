package store

import (
	"time"

	"github.com/indoubt/indoubt/ingest/txn"
)

// columns is a list of transactions as the arrays that unnest takes.
type columns struct {
	accounts, ids, currencies, categories, names []string
	amounts                                      []int64
	dates                                        []time.Time
	pending                                      []bool
}

func columnsOf(list []*txn.Transaction) (c columns, err error) {
	n := len(list)
	c = columns{
		make([]string, n), make([]string, n), make([]string, n), make([]string, n), make([]string, n),
		make([]int64, n), make([]time.Time, n), make([]bool, n),
	}
	for i, t := range list {
		c.accounts[i], c.ids[i], c.currencies[i], c.categories[i], c.names[i] = t.Account, t.ID, t.Currency, t.Category, t.Name
		c.amounts[i], c.pending[i] = t.Amount, t.Pending
		if c.dates[i], err = time.Parse(time.DateOnly, t.Date); err != nil {
			return c, err
		}
	}
	return c, nil
}
