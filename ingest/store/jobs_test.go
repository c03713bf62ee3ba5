package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/indoubt/indoubt/ingest/store"
)

func registered(t *testing.T) store.Jobs {
	t.Helper()
	jobs := store.Jobs{DB: empty(t)}
	must(t, jobs.Register(t.Context(), []string{"item"}, 0))
	return jobs
}

func claim(t *testing.T, jobs store.Jobs, lease time.Duration, due bool) *store.Job {
	t.Helper()
	job, err := jobs.Claim(t.Context(), lease)
	if err != nil || (job != nil) != due {
		t.Fatalf("claimed %+v, %v; due is %t", job, err, due)
	}
	return job
}

func TestAWakeUpDuringASyncIsNotLost(t *testing.T) {
	jobs := registered(t)
	job := claim(t, jobs, time.Hour, true)
	if known, err := jobs.Wake(t.Context(), "item"); !known {
		t.Fatalf("the item is unknown: %v", err)
	}
	claim(t, jobs, time.Hour, false)
	must(t, jobs.Finish(t.Context(), job, store.Result{}))
	must(t, jobs.Renew(t.Context(), job, time.Hour))
	must(t, jobs.Finish(t.Context(), claim(t, jobs, time.Hour, true), store.Result{}))
	claim(t, jobs, time.Hour, false)
}

func TestAnExpiredLeasePassesOnAndItsHolderHasNoSay(t *testing.T) {
	jobs := registered(t)
	lost := claim(t, jobs, 0, true)
	heir := claim(t, jobs, 0, true)
	must(t, jobs.Renew(t.Context(), heir, time.Hour))
	must(t, jobs.Finish(t.Context(), lost, store.Result{Again: time.Microsecond}))
	claim(t, jobs, time.Hour, false)
}

func TestFailuresAreCountedUntilASuccess(t *testing.T) {
	jobs := registered(t)
	const state = `SELECT concat_ws(' ', failures, needs_login, last_error) FROM jobs`
	for range 2 {
		must(t, jobs.Finish(t.Context(), claim(t, jobs, time.Hour, true), store.Result{Err: errors.New("sign in"), NeedsLogin: true, Again: time.Microsecond}))
	}
	expect(t, jobs.DB, "2 t sign in", state)
	must(t, jobs.Finish(t.Context(), claim(t, jobs, time.Hour, true), store.Result{}))
	expect(t, jobs.DB, "0 f", state)
}

func TestARestartKeepsThePollingScheduleUnlessItIsNowShorter(t *testing.T) {
	jobs := registered(t)
	must(t, jobs.Finish(t.Context(), claim(t, jobs, time.Hour, true), store.Result{Again: time.Hour}))
	must(t, jobs.Register(t.Context(), []string{"item"}, time.Hour))
	claim(t, jobs, time.Hour, false)
	must(t, jobs.Register(t.Context(), []string{"item"}, time.Minute))
	claim(t, jobs, time.Hour, true)
}
