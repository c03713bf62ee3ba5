package reports

import (
	"encoding/json"
	"fmt"
	"strings"
)

// plainKeys reads one JSON value, and refuses keys on which readers disagree: Go matches a key in
// any letter case, and others keep the first or the last of two. Field is the value's own key.
func plainKeys(d *json.Decoder, field string) error {
	opening, err := d.Token()
	if _, nested := opening.(json.Delim); err != nil || !nested {
		return err
	}
	seen := map[string]bool{}
	for d.More() {
		var key string
		if opening == json.Delim('{') {
			token, err := d.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
			switch {
			case seen[key]:
				return fmt.Errorf("the key %q is there twice", key)
			case field != "files" && key != strings.ToLower(strings.ToUpper(key)): // the keys of files are names
				return fmt.Errorf("the key %q is not in lower case", key)
			}
			seen[key] = true
		}
		if err := plainKeys(d, key); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
