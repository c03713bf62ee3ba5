// Package journaltest holds every journal to the same contract.
package journaltest

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// Run tests journals made by open, which returns an empty one each time.
func Run(t *testing.T, open func(*testing.T) journal.Journal) {
	for name, test := range map[string]func(subject){
		"a key is claimed once":                    claimsOnce,
		"one of many claimants wins":               oneClaimantWins,
		"a released key takes only equal details":  reclaims,
		"a stale release changes nothing":          staleRelease,
		"the first decision stands":                firstDecisionStands,
		"a decision needs no claim":                decidesUnclaimed,
		"entries in doubt are listed in order":     listsInDoubt,
		"expiry spares entries in doubt":           expires,
		"a request from before expiry is refused":  refusesTooOld,
		"expiry beside a resend loses no claim":    expiryRacesResend,
		"a decision beside a resend is never lost": decisionRacesResend,
	} {
		t.Run(name, func(t *testing.T) { test(subject{t, open(t)}) })
	}
}

// Day returns a time n days into the period in which the samples are set.
func Day(n int) time.Time { return time.Date(2026, 3, 1+n, 9, 0, 0, 123456000, time.UTC) }

// Claim returns a sample claim made on day 0.
func Claim(key string) journal.Claim {
	return journal.Claim{Key: key, Details: journal.Digest{1, 15: 2}, Target: "core", At: Day(0), Deadline: Day(0).Add(time.Second)}
}

// Posted returns a sample decision made on day 1.
func Posted() journal.Decision {
	return journal.Decision{Code: wire.CodeOK, At: Day(1),
		Receipt: wire.Receipt{TransactionID: "T000000000000007", Balance: 1 << 40, PostedAt: Day(1)}}
}

func voided() journal.Decision { return journal.Decision{Code: wire.CodeVoided, At: Day(1)} }

// subject reports a journal's errors, from any goroutine.
type subject struct {
	*testing.T
	j journal.Journal
}

func (s subject) ok(err error) {
	s.Helper()
	if err != nil {
		s.Error(err)
	}
}

func (s subject) claim(c journal.Claim) bool {
	s.Helper()
	_, claimed, err := s.j.Claim(s.Context(), c)
	s.ok(err)
	return claimed
}

func (s subject) release(key string, attempt int) {
	s.Helper()
	s.ok(s.j.Release(s.Context(), key, attempt, wire.CodeNotSent, Day(1)))
}

func (s subject) want(key string, state journal.State, attempt int, code wire.Code) journal.Entry {
	s.Helper()
	e, found, err := s.j.Get(s.Context(), key)
	s.ok(err)
	if found != (state != "") || e.State != state || e.Attempt != attempt || e.Code != code {
		s.Errorf("%s is %+v, want state %q, attempt %d, code %q", key, e, state, attempt, code)
	}
	return e
}

func claimsOnce(s subject) {
	s.want("a", "", 0, "")
	c := Claim("a")
	want := journal.Entry{Key: "a", State: journal.InDoubt, Attempt: 1, Details: c.Details, Target: "core",
		Deadline: c.Deadline, Code: wire.CodeUnknown, ChangedAt: c.At}
	for _, wantClaimed := range []bool{true, false} {
		got, claimed, err := s.j.Claim(s.Context(), c)
		if got != want || claimed != wantClaimed || err != nil {
			s.Errorf("got %+v, %v, %v; want %+v, %v", got, claimed, err, want, wantClaimed)
		}
	}
	if !s.claim(Claim("A")) {
		s.Error("keys that differ in letter case were taken for one")
	}
}

func oneClaimantWins(s subject) {
	for attempt := 1; attempt <= 3; attempt++ {
		var wins atomic.Int32
		var claimants sync.WaitGroup
		for range 16 {
			claimants.Go(func() {
				if s.claim(Claim("a")) {
					wins.Add(1)
				}
			})
		}
		claimants.Wait()
		if wins.Load() != 1 {
			s.Fatalf("attempt %d had %d winners", attempt, wins.Load())
		}
		s.release("a", attempt)
	}
}

func reclaims(s subject) {
	s.claim(Claim("a"))
	s.release("a", 1)
	other := Claim("a")
	other.Details[15]++
	if s.claim(other) {
		s.Error("other details took the key")
	}
	s.want("a", journal.Released, 1, wire.CodeNotSent)
	if !s.claim(Claim("a")) {
		s.Error("a resend was refused")
	}
	s.want("a", journal.InDoubt, 2, wire.CodeUnknown)
}

func staleRelease(s subject) {
	s.release("a", 1)
	s.want("a", "", 0, "")
	s.claim(Claim("a"))
	s.release("a", 1)
	s.claim(Claim("a"))
	s.release("a", 1)
	s.want("a", journal.InDoubt, 2, wire.CodeUnknown)
	s.ok(s.j.Decide(s.Context(), "a", voided()))
	s.release("a", 2)
	s.want("a", journal.Decided, 2, wire.CodeVoided)
}

func firstDecisionStands(s subject) {
	s.claim(Claim("a"))
	s.ok(s.j.Decide(s.Context(), "a", Posted()))
	s.ok(s.j.Decide(s.Context(), "a", voided()))
	if s.claim(Claim("a")) {
		s.Error("a decided key was claimed")
	}
	if e := s.want("a", journal.Decided, 1, wire.CodeOK); e.Receipt != Posted().Receipt || e.Details != Claim("a").Details {
		s.Errorf("the entry is %+v", e)
	}
}

func decidesUnclaimed(s subject) {
	s.ok(s.j.Decide(s.Context(), "a", voided()))
	e, claimed, err := s.j.Claim(s.Context(), Claim("a"))
	if want := (journal.Entry{Key: "a", State: journal.Decided, Code: wire.CodeVoided, ChangedAt: Day(1)}); e != want || claimed || err != nil {
		s.Errorf("got %+v, %v, %v; want %+v", e, claimed, err, want)
	}
}

// claimMany claims more keys than any page or batch holds, and returns them in order.
func (s subject) claimMany(then func(key string)) []string {
	keys := make([]string, 520)
	var claimants sync.WaitGroup
	for i := range keys {
		keys[i] = fmt.Sprintf("%c%04d", "Za"[i*2/len(keys)], i)
		claimants.Go(func() {
			s.claim(Claim(keys[i]))
			then(keys[i])
		})
	}
	claimants.Wait()
	return keys
}

func listsInDoubt(s subject) {
	keys := s.claimMany(func(string) {})
	s.release(keys[0], 1)
	s.ok(s.j.Decide(s.Context(), keys[1], Posted()))
	s.release(keys[2], 1)
	s.claim(Claim(keys[2]))
	var listed []string
	s.ok(journal.EachInDoubt(s.Context(), s.j, func(e journal.Entry) bool {
		listed = append(listed, e.Key)
		return true
	}))
	if !slices.Equal(listed, keys[2:]) {
		s.Errorf("listed %v", listed)
	}
}

func expires(s subject) {
	keys := s.claimMany(func(key string) { s.ok(s.j.Decide(s.Context(), key, Posted())) })
	s.claim(Claim("open"))
	s.claim(Claim("released"))
	s.release("released", 1)
	s.ok(s.j.Decide(s.Context(), "recent", journal.Decision{Code: wire.CodeVoided, At: Day(5)}))
	if dropped, err := s.j.Expire(s.Context(), Day(5)); dropped != len(keys)+1 || err != nil {
		s.Errorf("dropped %d, %v", dropped, err)
	}
	s.want(keys[0], "", 0, "")
	s.want("released", "", 0, "")
	s.want("open", journal.InDoubt, 1, wire.CodeUnknown)
	s.want("recent", journal.Decided, 0, wire.CodeVoided)
}

func refusesTooOld(s subject) {
	written := func(key string, day int) journal.Claim {
		c := Claim(key)
		c.SentAt = Day(day)
		return c
	}
	expire := func() {
		_, err := s.j.Expire(s.Context(), Day(5))
		s.ok(err)
	}
	expire()
	if !s.claim(written("a", 0)) || !s.claim(written("open", 0)) {
		s.Fatal("an old request was refused although nothing had been dropped")
	}
	s.ok(s.j.Decide(s.Context(), "a", Posted()))
	expire()
	if _, claimed, err := s.j.Claim(s.Context(), written("a", 0)); claimed || !errors.Is(err, journal.ErrTooOld) {
		s.Errorf("a resend of a dropped key: %v, %v", claimed, err)
	}
	s.want("a", "", 0, "")
	if s.claim(written("open", 0)) || !s.claim(written("new", 5)) || !s.claim(Claim("undated")) {
		s.Error("the horizon touched a key that cannot have been dropped")
	}
	s.want("open", journal.InDoubt, 1, wire.CodeUnknown)
}

func expiryRacesResend(s subject) {
	keys := s.claimMany(func(key string) { s.release(key, 1) })
	var racers sync.WaitGroup
	racers.Go(func() {
		_, err := s.j.Expire(s.Context(), Day(5))
		s.ok(err)
	})
	s.claimMany(func(string) {})
	racers.Wait()
	if open, err := s.j.InDoubt(s.Context(), "", 2*len(keys)); len(open) != len(keys) || err != nil {
		s.Errorf("%d of %d claims are left, %v", len(open), len(keys), err)
	}
}

func decisionRacesResend(s subject) {
	var racers sync.WaitGroup
	for i := range 50 {
		key := fmt.Sprint(i)
		s.claim(Claim(key))
		racers.Go(func() { s.ok(s.j.Decide(s.Context(), key, voided())) })
		racers.Go(func() {
			s.release(key, 1)
			s.claim(Claim(key))
			s.release(key, 2)
		})
		racers.Wait()
		if e, _, err := s.j.Get(s.Context(), key); e.Code != wire.CodeVoided || err != nil {
			s.Errorf("the entry is %+v, %v", e, err)
		}
	}
}
