package wire

import (
	"fmt"
	"slices"
)

// call is a Call, ready to read and write.
type call struct {
	op                Op
	route, replyRoute string
	// An HTTP call goes to path or, with keyInPath, to path + key + afterKey.
	method, path, afterKey string
	keyInPath              bool
	// posted is reply with the receipt after it.
	request, reply, posted *layout
	table                  *table
}

func (c *call) mistakenFor(other *call) bool {
	sameAddress := c.method == other.method && c.path == other.path && c.afterKey == other.afterKey && c.keyInPath == other.keyInPath
	return sameAddress && (c.route == other.route || c.route == "" || other.route == "")
}

func (c *call) checkRequest(path string, protocol Protocol) error {
	needed := []Role{RoleKey}
	if c.op == OpTransfer {
		needed = append(needed, RoleFrom, RoleTo, RoleAmount)
	}
	for _, role := range needed {
		required := func(f *field) bool { return f.Is == role && !f.Optional }
		if !slices.ContainsFunc(c.request.fields, required) && (role != RoleKey || !c.keyInPath) {
			return specErrorf(path+".request", "no field that is always there has \"is: %s\"", role)
		}
	}
	route := c.request.route
	switch {
	case route == nil && c.route != "":
		return specErrorf(path+".route", "no field of the request has \"is: route\" to carry it")
	case route != nil && c.route == "":
		return specErrorf(path+".route", "give the transaction code that the field %q carries", route.Name)
	case route != nil && protocol == TCP && max(len(c.route), len(c.replyRoute)) > route.Width:
		return specErrorf(path+".route", "the code is longer than the %d bytes of the field %q", route.Width, route.Name)
	}
	return nil
}

func (c *call) traits() Traits {
	t := Traits{
		Currency:     c.request.find(RoleCurrency) != nil,
		Memo:         c.request.find(RoleMemo) != nil,
		ReplyKey:     c.posted.promises(RoleKey),
		ReplyID:      c.posted.promises(RoleTransactionID),
		ReplyBalance: c.posted.promises(RoleBalance),
		NotSent:      slices.ContainsFunc(c.table.rows, func(r row) bool { return r.Is == NotSent }),
	}
	narrow := func(limit *int, f *field) {
		if f.Width > 0 && (*limit == 0 || f.Width < *limit) {
			*limit = f.Width
		}
	}
	for _, f := range slices.Concat(c.request.fields, c.posted.fields) {
		digits := f.Type == typeDigits || f.Type == typeNumber
		switch f.Is {
		case RoleKey:
			narrow(&t.KeyLength, f)
			t.DigitKeys = t.DigitKeys || digits
		case RoleFrom, RoleTo:
			narrow(&t.AccountLength, f)
		case RoleMemo:
			narrow(&t.MemoLength, f)
		case RoleTransactionID:
			narrow(&t.IDLength, f)
			t.DigitIDs = t.DigitIDs || digits
		}
	}
	return t
}

// calls is the part of a Format that is the same in every protocol. The transfer comes first.
type calls struct {
	list   []*call
	core   bool
	traits Traits
}

func (cs *calls) Traits() Traits { return cs.traits }

func (cs *calls) byOp(op Op) *call {
	for _, c := range cs.list {
		if c.op == op {
			return c
		}
	}
	return nil
}

// of returns the call that a request belongs to. One that belongs to none is answered as a transfer.
func (cs *calls) of(req *Request) *call {
	for _, c := range cs.list {
		if c.op == req.Op && c.route == req.Route {
			return c
		}
	}
	if c := cs.byOp(req.Op); c != nil {
		return c
	}
	return cs.list[0]
}

// toSend returns the call of a request to write, and settles the request's route. A channel may
// send a route that nobody serves. Toward the core, such a route is the channel's and is dropped.
func (cs *calls) toSend(req *Request) (*call, error) {
	c := cs.of(req)
	foreign := req.Route != "" && req.Route != c.route && !cs.core
	switch {
	case foreign && c.request.route == nil:
		return nil, fmt.Errorf("a transaction code: %w", ErrInexpressible)
	case c.op != req.Op && (req.Op != OpOther || !foreign):
		return nil, fmt.Errorf("a %q call: %w", req.Op, ErrInexpressible)
	case !foreign:
		req.Route = c.route
	}
	return c, nil
}

// Locator is a Format that can say where a transfer's values stand. Every Format of this package
// is one. The offset counts from the start of the frame, and is -1 where it is not fixed, as in
// JSON. The name is empty if the message has no such field.
type Locator interface {
	Locate(role Role) (name string, offset int)
	LocateReply(role Role) (name string, offset int)
}

func (cs *calls) Locate(role Role) (string, int) {
	if transfer := cs.list[0]; role == RoleKey && transfer.keyInPath {
		return "path", -1
	}
	return cs.list[0].request.locate(role)
}

func (cs *calls) LocateReply(role Role) (string, int) { return cs.list[0].posted.locate(role) }
