package history

import "time"

// The links of a pipeline.
const (
	LinkProvider Link = "provider"
	LinkWebhook  Link = "webhook"
	LinkPostgres Link = "postgres"
	LinkKafka    Link = "kafka"
	LinkRedis    Link = "redis"
)

// IngestInputs is what the pipeline checks need to know of the target and the scenario.
type IngestInputs struct {
	// Budget, Events and Alerts report what the target lets the harness see besides its ledger.
	Budget bool `json:"budget,omitempty"`
	Events bool `json:"events,omitempty"`
	Alerts bool `json:"alerts,omitempty"`

	Expect []RowExpectation `json:"expect,omitempty"`
}

// RowExpectation is what a scenario allows for one transaction at the end: its rows in the ledger,
// and the events that name it, repeats included. An empty list allows anything.
type RowExpectation struct {
	ID     string `json:"id"`
	Rows   []int  `json:"rows,omitempty"`
	Events []int  `json:"events,omitempty"`
}

// Edit is what an update does to a transaction.
type Edit string

// The edits. Resent changes nothing: the provider only delivers the transaction again.
const (
	EditAdded    Edit = "added"
	EditModified Edit = "modified"
	EditRemoved  Edit = "removed"
	EditResent   Edit = "resent"
)

// Row is a transaction as a ledger holds it. Amount is in minor units, and positive is money out.
type Row struct {
	Account string `json:"account"`
	ID      string `json:"id"`
	Amount  int64  `json:"amount"`
}

// Change is one edit, with the transaction as it stands afterwards, or as it last stood.
type Change struct {
	Edit Edit `json:"edit"`
	Row
	Currency string `json:"currency"`
	Pending  bool   `json:"pending,omitempty"`
	// Replaces is the id of the hold that a posted transaction names.
	Replaces string `json:"replaces,omitempty"`
}

// Updated is an update that the provider is about to offer. Updates are numbered from 1, over all items.
type Updated struct {
	Update  int      `json:"update"`
	Item    string   `json:"item"`
	Changes []Change `json:"changes"`
}

// Served is a page that the provider is about to write. A fault may keep it from arriving. A call
// that finds nothing new is counted and not recorded, because a polling pipeline makes them without end.
type Served struct {
	Item string `json:"item"`
	// Page counts from 1 within one run of has_more.
	Page     int `json:"page"`
	Added    int `json:"added,omitempty"`
	Modified int `json:"modified,omitempty"`
	Removed  int `json:"removed,omitempty"`
	// Through is the item's last update that this page and those before it hold in full.
	Through int  `json:"through,omitempty"`
	More    bool `json:"more,omitempty"`
}

// Declined is a sync call that the provider answered with an error.
type Declined struct {
	Item   string `json:"item,omitempty"`
	Status int    `json:"status"`
	Code   string `json:"code"`
}

// Notified is one delivery of a webhook, and how it ended: with a status or with an error.
type Notified struct {
	Item   string `json:"item"`
	Try    int    `json:"try"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Reached is a protocol point that traffic carrying an update came to, for the Nth time.
type Reached struct {
	Link   Link   `json:"link"`
	At     string `json:"at"`
	Update int    `json:"update"`
	Nth    int    `json:"nth"`
}

// Published is an event that the harness read from the pipeline's topic.
type Published struct {
	Account string `json:"account,omitempty"`
	ID      string `json:"id,omitempty"`
	// Amount is nil where the event, or the target file, gives none.
	Amount  *int64 `json:"amount,omitempty"`
	Removed bool   `json:"removed,omitempty"`
	// Malformed says why the message could not be read as an event.
	Malformed string `json:"malformed,omitempty"`
}

// Looked is how the ledger differs from the look before. Its query began after every earlier
// Published was read. A row that is there twice has appeared twice.
type Looked struct {
	Appeared []Row `json:"appeared,omitempty"`
	Gone     []Row `json:"gone,omitempty"`
}

// Total is an account's budget total in minor units.
type Total struct {
	Account string `json:"account"`
	Amount  int64  `json:"amount"`
}

// Totalled is the whole result of the budget query, when it differs from the one before.
type Totalled struct {
	Totals []Total `json:"totals"`
}

// Alerted is a new row of the alerts query. Crossing is its columns, which name what was crossed.
type Alerted struct {
	Crossing string `json:"crossing"`
}

// Settled ends the wait for a pipeline. The last one says what the final observations are worth.
type Settled struct {
	// Waited counts from the last fault, restart or webhook.
	Waited time.Duration `json:"waited_ns"`
	// Expired reports that the pipeline had all of timeouts.settle, so what it lacks counts against it.
	Expired bool `json:"expired,omitempty"`
	// Unreadable is the error of a query that still failed at the end.
	Unreadable string `json:"unreadable,omitempty"`
}

func (Updated) Event() string   { return "provider.updated" }
func (Served) Event() string    { return "provider.served" }
func (Declined) Event() string  { return "provider.declined" }
func (Notified) Event() string  { return "provider.notified" }
func (Reached) Event() string   { return "link.reached" }
func (Published) Event() string { return "broker.published" }
func (Looked) Event() string    { return "ledger.looked" }
func (Totalled) Event() string  { return "budget.totalled" }
func (Alerted) Event() string   { return "budget.alerted" }
func (Settled) Event() string   { return "scenario.settled" }

func ingestFacts() []decoder {
	return []decoder{
		decoderOf[Updated](), decoderOf[Served](), decoderOf[Declined](), decoderOf[Notified](),
		decoderOf[Reached](), decoderOf[Published](), decoderOf[Looked](), decoderOf[Totalled](),
		decoderOf[Alerted](), decoderOf[Settled](),
	}
}
