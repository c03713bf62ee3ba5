package ingest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/ingest/txn"
)

// ParseItems reads item_id=access_token pairs, separated by commas or lines. A line that starts with # is
// a comment. Errors give a place and never the text, which may be a token.
func ParseItems(text string) (map[string]string, error) {
	tokens := map[string]string{}
	for n, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for i, pair := range strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == '\r' }) {
			if strings.TrimSpace(pair) == "" {
				continue
			}
			if err := addItem(tokens, pair); err != nil {
				return nil, fmt.Errorf("items, line %d, entry %d: %w", n+1, i+1, err)
			}
		}
	}
	return tokens, nil
}

func addItem(tokens map[string]string, pair string) error {
	item, token, _ := strings.Cut(pair, "=")
	item, token = strings.TrimSpace(item), strings.TrimSpace(token)
	if err := txn.ValidateID("item_id", item); err != nil {
		return fmt.Errorf("%w (the list must be UTF-8)", err)
	}
	if token == "" || strings.ContainsAny(item+token, " \t;\"'") {
		return errors.New("expected item_id=access_token without quotes, and a comma or a new line before the next")
	}
	if earlier, ok := tokens[item]; ok && earlier != token {
		return errors.New("the item was already given another token")
	}
	tokens[item] = token
	return nil
}

// ParseLimits reads budgets such as USD=300.00 into minor units by currency.
func ParseLimits(budgets []string) (map[string]int64, error) {
	limits := map[string]int64{}
	for _, budget := range budgets {
		currency, amount, _ := strings.Cut(budget, "=")
		currency = strings.ToUpper(strings.TrimSpace(currency))
		minor, err := txn.ParseAmount(strings.TrimSpace(amount), currency)
		if err != nil {
			return nil, fmt.Errorf("the budget %q is not like USD=300.00: %w", budget, err)
		}
		if earlier, ok := limits[currency]; ok && earlier != minor {
			return nil, fmt.Errorf("the budget %q is the second for %s", budget, currency)
		}
		limits[currency] = minor
	}
	return limits, nil
}
