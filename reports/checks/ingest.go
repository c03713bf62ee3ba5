package checks

import "github.com/indoubt/indoubt/reports/history"

func ingestChecks() []Check { return nil }

func judgeIngest(history.History) findings {
	return findings{doubt: "no checks exist for a pipeline"}
}
