package history

import "time"

// Run describes a whole run. It is the first line of history.jsonl.
type Run struct {
	// Command is "run", "explore" or "ginkgo".
	Command   string    `json:"command"`
	Version   string    `json:"version"`
	Target    Target    `json:"target"`
	Origin    Origin    `json:"origin,omitzero"`
	Seed      uint64    `json:"seed"`
	Simulated bool      `json:"simulated,omitempty"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at"`
	// Writer identifies the code that wrote the report. It is set when the report is written.
	Writer string `json:"writer,omitempty"`
	// Only is the --only pattern, and Files the scenario files given in place of the catalogue.
	Only  string   `json:"only,omitempty"`
	Files []string `json:"files,omitempty"`
	Shard Shard    `json:"shard,omitzero"`
	// Merged is the number of shards that this run was merged from.
	Merged int `json:"merged,omitempty"`
	// Planned names every scenario that was selected, over all shards, once for each repeat.
	// Shard I of N runs those whose index, modulo N, is I-1. A search shares out its
	// schedules instead, and plans only the histories that it keeps.
	Planned []string `json:"planned"`
	// Unselected names the scenarios that --only or Ginkgo's filters left out.
	Unselected []string `json:"unselected,omitempty"`
	// Incomplete says why the run stopped early: an interrupt, or a target that did not start.
	Incomplete string `json:"incomplete,omitempty"`
	// Notes are limits on what the run shows, such as an embedded broker in place of Kafka.
	Notes []string `json:"notes,omitempty"`
	// Search is set by explore.
	Search *Search `json:"search,omitempty"`
}

// Target identifies the system under test.
type Target struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Ref is the --target that selects it.
	Ref string `json:"ref"`
	// Builtin marks one of indoubt's own systems or defects.
	Builtin bool `json:"builtin,omitempty"`
	// Digest is "sha256:" and hex digits, and Digested says of what.
	Digest   string   `json:"digest"`
	Digested []string `json:"digested,omitempty"`
}

// Origin ties a run to a change and to whoever ran it. It is what the environment said, unchecked.
type Origin struct {
	Commit string `json:"commit,omitempty"`
	// Modified reports that tracked files differed from Commit.
	Modified bool   `json:"modified,omitempty"`
	Operator string `json:"operator,omitempty"`
	CIURL    string `json:"ci_url,omitempty"`
	// Change is a pull request, a merge request or a ticket.
	Change string `json:"change,omitempty"`
}

// Shard is part Index of Count, from 1. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Has reports whether the item at a position, from 0, is in the shard.
func (s Shard) Has(position int) bool { return s.Count == 0 || position%s.Count == s.Index-1 }

// Search is what explore covered.
type Search struct {
	// Schedules is the number that were run and judged.
	Schedules int     `json:"schedules"`
	Stages    []Stage `json:"stages"`
}

// Stage is one part of a search. Total is this shard's share, and zero for a stage that has no end.
type Stage struct {
	Name  string `json:"name"`
	Ran   int    `json:"ran"`
	Total int    `json:"total,omitempty"`
}
