package explore

import (
	"net/http"
	"slices"

	"github.com/indoubt/indoubt/chaos"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/scenarios"
)

const (
	core    = history.LinkCore
	channel = history.LinkChannel
)

// principalFaults has one fault for each way in which a call can end badly. Pairs of these come
// before all other pairs.
func principalFaults() []scenarios.Fault {
	return []scenarios.Fault{
		{Link: core, At: chaos.AtCommitted, Do: history.ActionReset},
		{Link: core, At: chaos.AtConnecting, Do: history.ActionRefuse},
		{Link: core, At: chaos.AtReceived, Do: history.ActionStatus, Status: http.StatusInternalServerError},
		{Link: core, At: chaos.AtReply, Do: history.ActionClose},
		{Link: core, At: chaos.AtCommitted, Do: history.ActionRefuse},
		{Link: core, At: chaos.AtRequest, Do: history.ActionStall},
		{Link: core, At: chaos.AtReceived, Do: history.ActionSlow, For: "2*answer"},
		{Link: core, At: chaos.AtCommitted, Do: history.ActionKill},
		{Link: channel, At: chaos.AtRequest, Do: history.ActionStall},
	}
}

// relayFaults is every fault at every point, the principal ones first.
func relayFaults() []scenarios.Fault {
	faults := principalFaults()
	add := func(link history.Link, points []string, actions ...scenarios.Fault) {
		for _, at := range points {
			for _, fault := range actions {
				if fault.Link, fault.At = link, at; !slices.Contains(faults, fault) {
					faults = append(faults, fault)
				}
			}
		}
	}
	do := func(action history.Action) scenarios.Fault { return scenarios.Fault{Do: action} }
	status := func(status int) scenarios.Fault { return scenarios.Fault{Do: history.ActionStatus, Status: status} }
	reset, hangUp, kill := do(history.ActionReset), do(history.ActionClose), do(history.ActionKill)
	inMessage := []scenarios.Fault{reset, hangUp, kill, do(history.ActionStall),
		{Do: history.ActionLatency, For: "1.5*read"},
		{Do: history.ActionCut, Bytes: 5}, {Do: history.ActionCut, Bytes: -5},
		{Do: history.ActionSlice, Bytes: 16, For: "2ms"},
	}
	add(core, []string{chaos.AtConnecting}, do(history.ActionBlackhole), reset)
	add(core, []string{chaos.AtRequest, chaos.AtReply}, inMessage...)
	add(core, []string{chaos.AtReply}, scenarios.Fault{Do: history.ActionCut, Bytes: 30}, scenarios.Fault{Do: history.ActionBandwidth, Rate: 4},
		scenarios.Fault{Do: history.ActionStall, Bytes: 5}, scenarios.Fault{Do: history.ActionStall, Bytes: -5})
	add(core, []string{chaos.AtReceived, chaos.AtCommitted}, reset, hangUp, kill, do(history.ActionJunk), do(history.ActionBlackhole),
		scenarios.Fault{Do: history.ActionSlow, For: "1.5*read"},
		status(http.StatusInternalServerError), status(http.StatusBadGateway), status(http.StatusGatewayTimeout), status(http.StatusTemporaryRedirect),
		scenarios.Fault{Do: history.ActionStatus, Status: http.StatusServiceUnavailable, RetryAfter: "0"},
		scenarios.Fault{Do: history.ActionStatus, Status: http.StatusOK, Result: "PENDING"})
	add(core, []string{chaos.AtReceived}, status(http.StatusBadRequest))
	add(channel, []string{chaos.AtRequest, chaos.AtReply}, inMessage...)
	add(channel, []string{chaos.AtReceived}, reset)
	// Each piece comes within the read timeout, and the whole does not.
	add(core, []string{chaos.AtReply}, scenarios.Fault{Do: history.ActionSlice, Bytes: 8, For: "read/3"})
	return faults
}

// holdsCall reports whether a fault keeps a call to the core open for the whole read timeout.
func holdsCall(f scenarios.Fault) bool {
	return f.Link == core && (f.Do == history.ActionStall || f.Do == history.ActionSlow || f.Do == history.ActionLatency)
}
