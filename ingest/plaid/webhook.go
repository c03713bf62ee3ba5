package plaid

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"github.com/indoubt/indoubt/ingest/txn"
)

const (
	maxWebhookAge = 5 * time.Minute
	// keyLifetime is how long a key that the provider has retired can go on being accepted.
	keyLifetime = 10 * time.Minute
	// Anybody can name a key, and each unknown one costs a call to the provider.
	maxKeyFetchesPerSecond = 10
)

// A webhook that fails with one of these will never succeed. Any other error may pass.
var (
	ErrSignature = errors.New("the webhook's signature does not hold")
	ErrMalformed = errors.New("the webhook is malformed")
)

// Unverified reads webhooks without looking at their signatures.
type Unverified struct{}

// Item gives the item that has updates, or "" for a webhook about something else.
func (Unverified) Item(_ context.Context, _ http.Header, body []byte) (string, error) {
	var hook struct {
		Code string `json:"webhook_code"`
		Item string `json:"item_id"`
	}
	if err := json.Unmarshal(body, &hook); err != nil {
		return "", fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if hook.Code != "SYNC_UPDATES_AVAILABLE" && hook.Code != "LOGIN_REPAIRED" {
		return "", nil
	}
	if err := txn.ValidateID("item_id", hook.Item); err != nil {
		return "", fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return hook.Item, nil
}

// Verifier reads the webhooks that the provider signed.
type Verifier struct {
	client   *Client
	fetching singleflight.Group

	mu      sync.Mutex
	keys    map[string]cachedKey
	second  int64
	fetches int
}

type cachedKey struct {
	key     *ecdsa.PublicKey
	fetched time.Time
}

// NewVerifier makes a Verifier that asks client for keys.
func NewVerifier(client *Client) *Verifier {
	return &Verifier{client: client, keys: map[string]cachedKey{}}
}

// Item is Unverified's, once the Plaid-Verification header has been checked against the body.
func (v *Verifier) Item(ctx context.Context, header http.Header, body []byte) (string, error) {
	var claims struct {
		jwt.RegisteredClaims
		Digest string `json:"request_body_sha256"`
	}
	var keyErr error
	_, err := jwt.ParseWithClaims(header.Get("Plaid-Verification"), &claims, func(token *jwt.Token) (key any, _ error) {
		id, _ := token.Header["kid"].(string)
		key, keyErr = v.key(ctx, id)
		return key, keyErr
	}, jwt.WithValidMethods([]string{"ES256"}))
	digest := sha256.Sum256(body)
	switch {
	case keyErr != nil:
		return "", keyErr
	case err != nil:
		return "", fmt.Errorf("%w: %w", ErrSignature, err)
	case claims.IssuedAt == nil || time.Since(claims.IssuedAt.Time).Abs() > maxWebhookAge:
		return "", fmt.Errorf("%w: it was not made within %s of now", ErrSignature, maxWebhookAge)
	case claims.Digest != hex.EncodeToString(digest[:]):
		return "", fmt.Errorf("%w: it is for another body", ErrSignature)
	}
	return Unverified{}.Item(ctx, header, body)
}

func (v *Verifier) key(ctx context.Context, id string) (*ecdsa.PublicKey, error) {
	if err := txn.ValidateID("kid", id); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSignature, err)
	}
	v.mu.Lock()
	cached, known := v.keys[id]
	v.mu.Unlock()
	if known && time.Since(cached.fetched) < keyLifetime {
		return cached.key, nil
	}
	key, err, _ := v.fetching.Do(id, func() (any, error) {
		if !known && !v.mayFetch() {
			return nil, errors.New("too many webhooks name unknown keys")
		}
		key, err := v.fetch(context.WithoutCancel(ctx), id)
		v.mu.Lock()
		defer v.mu.Unlock()
		if err == nil {
			v.keys[id] = cachedKey{key, time.Now()}
		} else if errors.Is(err, ErrSignature) {
			delete(v.keys, id)
		}
		return key, err
	})
	if err != nil {
		return nil, err
	}
	return key.(*ecdsa.PublicKey), nil
}

func (v *Verifier) mayFetch() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if now := time.Now().Unix(); now != v.second {
		v.second, v.fetches = now, 0
	}
	v.fetches++
	return v.fetches <= maxKeyFetchesPerSecond
}

func (v *Verifier) fetch(ctx context.Context, id string) (*ecdsa.PublicKey, error) {
	data, err := v.client.call(ctx, "/webhook_verification_key/get", request{KeyID: id})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusBadRequest {
		return nil, fmt.Errorf("%w: asked for its key, %w", ErrSignature, err)
	} else if err != nil {
		return nil, err
	}
	var reply struct {
		Key struct {
			X         string `json:"x"`
			Y         string `json:"y"`
			ExpiredAt *int64 `json:"expired_at"`
		} `json:"key"`
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return nil, fmt.Errorf("the provider's key: %w", err)
	}
	if at := reply.Key.ExpiredAt; at != nil && *at <= time.Now().Unix() {
		return nil, fmt.Errorf("%w: its key has expired", ErrSignature)
	}
	x, errX := base64.RawURLEncoding.DecodeString(reply.Key.X)
	y, errY := base64.RawURLEncoding.DecodeString(reply.Key.Y)
	const uncompressedPoint = 4
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{uncompressedPoint}, x, y))
	if err := errors.Join(errX, errY, err); err != nil {
		return nil, fmt.Errorf("the provider's key: %w", err)
	}
	return key, nil
}
