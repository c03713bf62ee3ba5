package reports_test

import (
	"testing"

	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/attest"
)

// These reports are from real runs, and stand for those that users have archived. If this test
// fails, mend the change that broke it. Never write them again.
func TestSavedReportsOfFormat1StillVerify(t *testing.T) {
	key, err := attest.LoadPublic("testdata/format-1/public.pem")
	must(t, err)
	for name, want := range map[string]string{
		"relay":    "3 passed, 1 failed, 0 inconclusive, 1 skipped, 1 waived",
		"pipeline": "1 passed, 3 failed, 0 inconclusive, 0 skipped, 0 waived",
	} {
		if v := holds(t, "testdata/format-1/"+name, key); !v.Trusted || v.Report.Counts.String() != want {
			t.Errorf("%s: %s, want %s", name, v.Report.Counts, want)
		}
		// Real histories also show that the files come out the same each time.
		holds(t, write(t, verify(t, "testdata/format-1/"+name, nil).Record, reports.Options{}), nil)
	}
}
