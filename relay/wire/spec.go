package wire

import (
	"fmt"
	"strings"

	"github.com/indoubt/indoubt/relay/yamlfile"
)

// Spec describes a format as data: it is the "channel:" or "core:" of a file. What it leaves out
// comes from the standard format of its protocol, so the zero Spec is the standard one.
type Spec struct {
	Protocol Protocol `yaml:"protocol"`
	// Charset is the character set of fixed-width fields or of JSON bodies.
	Charset string `yaml:"charset"`
	// Length frames a TCP message.
	Length *Length `yaml:"length"`
	// Header begins every TCP request, and comes back at the start of the reply.
	Header []Field `yaml:"header"`

	Transfer Call  `yaml:",inline"`
	Lookup   *Call `yaml:"lookup"`
	Void     *Call `yaml:"void"`
	// Routes are more kinds of transfer, each with a transaction code or path of its own.
	Routes []Call `yaml:"routes"`
	// Canned answers HTTP calls that move no money, such as token and health calls.
	Canned []Canned `yaml:"canned"`

	// Dedupes says that the core answers a key that it has seen with its first answer.
	Dedupes bool `yaml:"dedupes"`
	// CommitsBefore500 says that the core's 500 may follow a commit, so that it reads as E901.
	CommitsBefore500 bool `yaml:"commits_before_500"`
}

// Protocol is how messages travel.
type Protocol string

// The protocols.
const (
	// TCP is fixed-width messages, each after its length.
	TCP Protocol = "tcp"
	// HTTP is JSON over HTTP/1.1.
	HTTP Protocol = "http"
)

// Length is the prefix that counts a frame's bytes.
type Length struct {
	Width int `yaml:"width"`
	// Encoding is ascii (the default), binary (big-endian), little-endian or bcd.
	Encoding     string `yaml:"encoding"`
	CountsItself bool   `yaml:"counts_itself"`
}

// Call is one kind of request and its replies. A lookup, void or further route that leaves out
// Reply, Receipt or Outcomes has the transfer's.
type Call struct {
	Method string `yaml:"method"`
	// Path may hold {key}.
	Path string `yaml:"path"`
	// Route is the transaction code, and ReplyRoute the reply's where that differs.
	Route      string  `yaml:"route"`
	ReplyRoute string  `yaml:"reply_route"`
	Request    []Field `yaml:"request"`
	// Reply is in every reply. Receipt follows it only in one that says "posted".
	Reply    []Field `yaml:"reply"`
	Receipt  []Field `yaml:"receipt"`
	Outcomes []Row   `yaml:"outcomes"`
	// None takes away a call that would come from the standard format.
	None bool `yaml:"-"`
}

// UnmarshalText reads "lookup: none".
func (c *Call) UnmarshalText(text []byte) error {
	if string(text) != "none" {
		return fmt.Errorf("%q is neither none nor a call such as {route: INQ00001}", text)
	}
	*c = Call{None: true}
	return nil
}

// Role is what a field means.
type Role string

// The roles.
const (
	RoleKey           Role = "key"
	RoleFrom          Role = "from"
	RoleTo            Role = "to"
	RoleAmount        Role = "amount"
	RoleCurrency      Role = "currency"
	RoleMemo          Role = "memo"
	RoleRoute         Role = "route"
	RoleChannel       Role = "channel"
	RoleSentAt        Role = "sent_at"
	RoleResult        Role = "result"
	RoleText          Role = "text"
	RoleTransactionID Role = "transaction_id"
	RoleBalance       Role = "balance"
	RolePostedAt      Role = "posted_at"
)

// Field is one value in a message. With neither a role nor a Value, it is filler: written from
// Default or left blank, and never judged.
type Field struct {
	// Name is what messages and Row.Field call it. It defaults to the field's place or role.
	Name string `yaml:"name"`
	Is   Role   `yaml:"is"`

	// JSON (a path with dots), Header or Query is its place in an HTTP message.
	JSON   string `yaml:"json"`
	Header string `yaml:"header"`
	Query  string `yaml:"query"`
	// Optional lets an HTTP message leave it out.
	Optional bool `yaml:"optional"`

	// Width is its size in bytes. In an HTTP message, and with Rest, it is the most that fits.
	Width int `yaml:"width"`
	// Rest makes the last field of a TCP message as long as its value.
	Rest bool `yaml:"rest"`
	// Pad is space, zero or none, and Align is left or right.
	Pad   string `yaml:"pad"`
	Align string `yaml:"align"`

	// Type is text, alphanumeric, digits, number or boolean. JSON quotes the first three.
	Type string `yaml:"type"`
	// Scale is where an amount's point stands: 50000 minor units are 500.00 at 2, and 5000000 at -2.
	Scale int `yaml:"scale"`
	// Time is rfc3339, unix, unix_ms or a pattern such as YYYYMMDDhhmmss, and Zone is such as +09:00.
	Time string `yaml:"time"`
	Zone string `yaml:"zone"`

	// Value is a constant, which a reader checks. Reply is a header field's constant in replies.
	Value string `yaml:"value"`
	Reply string `yaml:"reply"`
	// Default is written when there is nothing else to write.
	Default string `yaml:"default"`
}

// Row is one line of a conversion table: the replies that it lists, and what they mean.
type Row struct {
	Status []int `yaml:"status"`
	// Result lists the format's own codes, and "*" is any code. Without it the status decides alone.
	Result []string `yaml:"result"`
	// Field names the field that holds Result, where a reply has several.
	Field string  `yaml:"field"`
	Is    Outcome `yaml:"is"`
	// Code is the standard code that the row stands for. It defaults to the outcome's general one.
	Code Code `yaml:"code"`
}

// Canned is a fixed reply to an HTTP call. Without a Method it answers any.
type Canned struct {
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Status  int               `yaml:"status"`
	Headers map[string]string `yaml:"headers"`
	Body    string            `yaml:"body"`
}

// SpecError is a fault in a Spec. yamlfile's Doc.Wrap places it in the file.
type SpecError struct {
	// Path leads from the Spec to the fault, such as ".outcomes[1].is".
	Path   string
	Reason string
}

func (e *SpecError) Error() string {
	if e.Path == "" {
		return e.Reason
	}
	return strings.TrimPrefix(e.Path, ".") + ": " + e.Reason
}

// YAMLPath returns Path.
func (e *SpecError) YAMLPath() string { return e.Path }

func specErrorf(path, format string, args ...any) error {
	return &SpecError{Path: path, Reason: fmt.Sprintf(format, args...)}
}

// choose checks that a word is empty or one of the known ones.
func choose[S ~string](path string, word S, known ...S) error {
	for _, candidate := range known {
		if word == "" || word == candidate {
			return nil
		}
	}
	return specErrorf(path, "%q is not known; %s", word, yamlfile.Suggest(word, known))
}

// setting is a key of a Spec, and whether it was given.
type setting struct {
	key   string
	given bool
}

// refuse reports the first of the settings that was given where it has no meaning.
func refuse(path, reason string, settings ...setting) error {
	for _, s := range settings {
		if s.given {
			return specErrorf(path+"."+s.key, "%s", reason)
		}
	}
	return nil
}

// maxItems bounds a Spec's lists, whose items are checked against each other.
const maxItems = 1000

func checkCount(path string, count int) error {
	if count > maxItems {
		return specErrorf(path, "a list has at most %d items", maxItems)
	}
	return nil
}
