// Package plaid speaks to a provider with Plaid's /transactions/sync call and signed webhooks.
package plaid

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/indoubt/indoubt/ingest/link"
	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	// MaxPageSize is the largest count that the provider accepts.
	MaxPageSize   = 500
	maxReplyBytes = 16 << 20
	apiVersion    = "2020-09-14"
)

// Config says where the provider is and who we are to it.
type Config struct {
	URL      string
	ClientID string
	Secret   string
	// Tokens gives each item's access token.
	Tokens   map[string]string
	PageSize int
}

// Client calls the provider. Its errors never hold an access token or the secret.
type Client struct {
	config Config
	http   *http.Client
}

// NewClient checks the configuration. It opens no connection.
func NewClient(config Config, dialer link.Dialer) (*Client, error) {
	if u, err := url.Parse(config.URL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the provider's URL must start with http:// or https:// and name a host")
	}
	if config.PageSize < 1 || config.PageSize > MaxPageSize {
		return nil, fmt.Errorf("the page size is %d, and must be from 1 to %d", config.PageSize, MaxPageSize)
	}
	config.URL = strings.TrimRight(config.URL, "/")
	return &Client{config, &http.Client{
		// net/http reads from idle connections, so the limit is on each call instead of each read.
		Timeout: dialer.Timeout,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         dialer.Dial,
			TLSHandshakeTimeout: dialer.Timeout,
			MaxIdleConnsPerHost: 16,
		},
		// A redirect would carry the secret in the body to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Error is the provider's refusal of a call.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"error_code"`
	Message string `json:"error_message"`
}

func (e *Error) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the provider answered %d %s %s", e.Status, e.Code, e.Message))
}

// NeedsLogin reports whether err will last until the account's owner signs in again.
func NeedsLogin(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == "ITEM_LOGIN_REQUIRED"
}

type request struct {
	ClientID    string `json:"client_id"`
	Secret      string `json:"secret"`
	AccessToken string `json:"access_token,omitempty"`
	Cursor      string `json:"cursor,omitempty"`
	Count       int    `json:"count,omitempty"`
	KeyID       string `json:"key_id,omitempty"`
}

// Page fetches the item's changes after cursor. The empty cursor is the start of its history.
func (c *Client) Page(ctx context.Context, item, cursor string) (txn.Page, error) {
	token, ok := c.config.Tokens[item]
	if !ok {
		return txn.Page{}, errors.New("this worker has no access token for the item")
	}
	reply, err := c.call(ctx, "/transactions/sync", request{AccessToken: token, Cursor: cursor, Count: c.config.PageSize})
	if err != nil {
		return txn.Page{}, err
	}
	page, err := ParsePage(reply)
	if err == nil && page.More && (page.Next == cursor || page.Next == "") {
		err = errors.New("the provider has more, but did not move the cursor")
	}
	if page.Next == "" {
		// An item whose first pull is not ready has no cursor yet.
		page.Next = cursor
	}
	return page, err
}

func (c *Client) call(ctx context.Context, path string, call request) ([]byte, error) {
	call.ClientID, call.Secret = c.config.ClientID, c.config.Secret
	body, err := json.Marshal(call)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Plaid-Version", apiVersion)
	res, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the reply to %s: %w", path, err)
	case len(reply) > maxReplyBytes:
		return nil, fmt.Errorf("the reply to %s is larger than %d MiB", path, maxReplyBytes>>20)
	case res.StatusCode != http.StatusOK:
		return nil, refusal(res.StatusCode, reply, call.AccessToken, call.Secret)
	}
	return reply, nil
}

func refusal(status int, reply []byte, secrets ...string) *Error {
	e := &Error{Status: status}
	// A gateway's error page is not JSON; its status says enough.
	_ = json.Unmarshal(reply, e)
	for _, text := range []*string{&e.Code, &e.Message} {
		for _, secret := range secrets {
			if secret != "" {
				*text = strings.ReplaceAll(*text, secret, "[redacted]")
			}
		}
		*text = txn.Printable(*text)
	}
	return e
}
