package checks

import "github.com/indoubt/indoubt/reports/history"

func relayChecks() []Check { return nil }

func judgeRelay(history.History) findings {
	return findings{doubt: "no checks exist for a relay"}
}
