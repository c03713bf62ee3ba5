package plaid_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/indoubt/indoubt/ingest/plaid"
)

const hook = `{"webhook_type":"TRANSACTIONS","webhook_code":"SYNC_UPDATES_AVAILABLE","item_id":"item"}`

// keyService serves one key under the ids "current" and "retired", and is down for "outage".
func keyService(t *testing.T) (*plaid.Verifier, *ecdsa.PrivateKey, *atomic.Int32) {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	point, _ := key.PublicKey.Bytes()
	var calls atomic.Int32
	return plaid.NewVerifier(clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		var call map[string]string
		_ = json.NewDecoder(r.Body).Decode(&call)
		switch expiry, known := map[string]string{"current": "null", "retired": "1"}[call["key_id"]]; {
		case known:
			encode := base64.RawURLEncoding.EncodeToString
			_, _ = fmt.Fprintf(w, `{"key":{"x":%q,"y":%q,"expired_at":%s}}`, encode(point[1:33]), encode(point[33:]), expiry)
		case call["key_id"] == "outage":
			w.WriteHeader(http.StatusInternalServerError)
		default:
			w.WriteHeader(http.StatusBadRequest)
		}
	})), key, &calls
}

func signed(method jwt.SigningMethod, key any, id string, age time.Duration, body string) http.Header {
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iat": time.Now().Add(-age).Unix(), "request_body_sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(body))),
	})
	token.Header["kid"] = id
	text, _ := token.SignedString(key)
	return http.Header{"Plaid-Verification": {text}}
}

func TestSignatures(t *testing.T) {
	verifier, key, calls := keyService(t)
	es256 := jwt.SigningMethodES256
	for range 3 {
		if item, err := verifier.Item(t.Context(), signed(es256, key, "current", 4*time.Minute, hook), []byte(hook)); item != "item" {
			t.Fatalf("a good webhook gave %q, %v", item, err)
		}
	}
	if calls.Load() != 1 {
		t.Errorf("the key was fetched %d times", calls.Load())
	}
	other, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	for name, header := range map[string]http.Header{
		"unsigned":        {},
		"another key":     signed(es256, other, "current", 0, hook),
		"another body":    signed(es256, key, "current", 0, hook+" "),
		"too old":         signed(es256, key, "current", 6*time.Minute, hook),
		"from the future": signed(es256, key, "current", -time.Hour, hook),
		"retired key":     signed(es256, key, "retired", 0, hook),
		"unknown key":     signed(es256, key, "other", 0, hook),
		"no algorithm":    signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "current", 0, hook),
		"shared secret":   signed(jwt.SigningMethodHS256, []byte("secret"), "current", 0, hook),
	} {
		if _, err := verifier.Item(t.Context(), header, []byte(hook)); !errors.Is(err, plaid.ErrSignature) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := verifier.Item(t.Context(), signed(es256, key, "outage", 0, hook), []byte(hook)); err == nil || errors.Is(err, plaid.ErrSignature) {
		t.Errorf("an outage of the key service gave %v, and must not blame the signature", err)
	}
}

func TestUnknownKeysCostFewCalls(t *testing.T) {
	verifier, key, calls := keyService(t)
	start := time.Now().Unix()
	for i := range 200 {
		_, _ = verifier.Item(t.Context(), signed(jwt.SigningMethodES256, key, fmt.Sprint(i), 0, hook), []byte(hook))
	}
	if seconds := time.Now().Unix() - start + 1; int64(calls.Load()) > 10*seconds {
		t.Errorf("%d calls in %d s", calls.Load(), seconds)
	}
}

func TestOtherWebhooksAskForNothing(t *testing.T) {
	if item, err := (plaid.Unverified{}).Item(t.Context(), nil, []byte(`{"webhook_code":"PENDING_EXPIRATION","item_id":"item"}`)); item != "" || err != nil {
		t.Errorf("got %q, %v", item, err)
	}
}
