package scenarios

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/indoubt/indoubt/fixtures/corebank"
	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

const usualAmount, usualCurrency = 50_000, "KRW"

// values makes keys and details that fit both of a target's formats.
type values struct {
	formats       [2]wire.Format
	seed          uint64
	keyLength     int
	digitKeys     bool
	accountLength int
	uncarried     history.Uncarried
	opening       int64
	idLength      int
}

func valuesFor(relay target.Relay, seed uint64) values {
	const standardKey, standardAccount, standardID, shortestID = 32, 14, 16, 4
	channel, core := relay.Channel.Traits(), relay.Core.Traits()
	v := values{
		formats: [2]wire.Format{relay.Channel, relay.Core}, seed: seed,
		keyLength: min(cmp.Or(channel.KeyLength, standardKey), standardKey), digitKeys: channel.DigitKeys || core.DigitKeys,
		accountLength: min(cmp.Or(channel.AccountLength, standardAccount), cmp.Or(core.AccountLength, standardAccount), standardAccount),
		uncarried:     history.Uncarried{Currency: !channel.Currency || !core.Currency, Memo: !channel.Memo || !core.Memo},
		opening:       corebank.DefaultOpening, idLength: standardID,
	}
	for v.idLength > shortestID && !v.receiptFits(v.idLength, 0) {
		v.idLength--
	}
	for v.opening > 10 && !v.receiptFits(v.idLength, 10*v.opening-1) {
		v.opening /= 10
	}
	return v
}

func (v values) receiptFits(idLength int, balance int64) bool {
	reply := wire.Reply{Code: wire.CodeOK, Receipt: wire.Receipt{TransactionID: fmt.Sprintf("7%0*d", idLength-1, 1), Balance: balance, PostedAt: time.Now()}}
	for _, format := range v.formats {
		request := sample(format, wire.Transfer{})
		reply.Key = request.Key
		if _, err := format.AppendReply(nil, request, reply); err != nil {
			return false
		}
	}
	return true
}

func (v values) fits(t wire.Transfer) error {
	for _, format := range v.formats {
		if _, err := format.AppendRequest(nil, sample(format, t)); err != nil {
			return inexpressible(err)
		}
	}
	return nil
}

// sample is a request for trying what a format can express. What only the other format lacks is
// filled in, as a relay would.
func sample(format wire.Format, t wire.Transfer) wire.Request {
	t.From, t.To, t.Amount, t.Currency = cmp.Or(t.From, "1"), cmp.Or(t.To, "2"), cmp.Or(t.Amount, usualAmount), cmp.Or(t.Currency, usualCurrency)
	return wire.Request{Op: wire.OpTransfer, Key: strings.Repeat("1", max(format.Traits().KeyLength, 1)), Transfer: t, Channel: "IBK", SentAt: time.Now()}
}

// intent makes the nth intent of a world. Its values depend on nothing but the seed and n.
func (v values) intent(n int, s Send, like *intent) (*intent, error) {
	const longestMemo = 120
	t := wire.Transfer{From: v.account('1', n), To: v.account('2', n), Amount: usualAmount, Currency: usualCurrency, Memo: "pay"}
	if like != nil {
		t = like.transfer
	}
	t = wire.Transfer{From: cmp.Or(s.From, t.From), To: cmp.Or(s.To, t.To), Amount: cmp.Or(s.Amount, t.Amount),
		Currency: cmp.Or(s.Currency, t.Currency), Memo: cmp.Or(s.Memo, t.Memo)}
	if s.Fill {
		pattern, longer := []rune(s.Memo), t
		longer.Memo = ""
		for i := 0; len(longer.Memo) < longestMemo; i++ {
			if longer.Memo += string(pattern[i%len(pattern)]); v.fits(longer) != nil {
				break
			}
			t = longer
		}
	}
	if s.Amount > v.opening && v.opening < corebank.DefaultOpening {
		return nil, skipped(fmt.Sprintf("an account would need a balance of %d, which the target's formats cannot express", s.Amount))
	}
	in := &intent{name: s.As, transfer: t, compared: v.uncarried.Clear(history.Transfer(t)), makeKey: func(k int) string { return v.key(n, k) }}
	in.newKey()
	return in, v.fits(t)
}

func (v values) account(lead rune, n int) string {
	return fmt.Sprintf("%c%0*d", lead, v.accountLength-1, n)
}

// key is the kth key of the nth intent. Its middle counts, so that short keys do not collide.
func (v values) key(n, k int) string {
	alphabet := "ABCDEFGHJKLMNPQRSTUVWXYZ123456789"
	if v.digitKeys {
		alphabet = "123456789"
	}
	random := rand.New(rand.NewPCG(v.seed, uint64(n)<<16|uint64(k)))
	key := make([]byte, v.keyLength)
	for i := range key {
		key[i] = alphabet[random.IntN(len(alphabet))]
	}
	for i, serial := len(key)-2, n*(MaxRetries+2)+k; i > 0 && i >= len(key)-10; i, serial = i-1, serial/len(alphabet) {
		key[i] = alphabet[serial%len(alphabet)]
	}
	return string(key)
}

// changeKey alters a key's "first" or "last" character, and leaves it as it is for "".
func changeKey(key, where string) string {
	other := func(c byte) string {
		if c == '7' {
			return "8"
		}
		return "7"
	}
	switch where {
	case "first":
		return other(key[0]) + key[1:]
	case "last":
		return key[:len(key)-1] + other(key[len(key)-1])
	}
	return key
}
