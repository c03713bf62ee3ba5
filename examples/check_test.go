package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
)

// alteredPython returns the target file of a Python relay with one change to its source, and with
// more keys.
func alteredPython(t *testing.T, from, to, keys string) string {
	t.Helper()
	needs.Tool(t, "python3")
	dir := copyOf(t, "python-relay")
	source := readFile(t, filepath.Join(dir, "relay.py"))
	if !strings.Contains(source, from) {
		t.Fatalf("relay.py has no %q", from)
	}
	writeFile(t, dir, "relay.py", strings.Replace(source, from, to, 1))
	return writeFile(t, dir, "target.yaml", readFile(t, pythonRelay)+keys)
}

func TestCheckShowsATransferAtFourPoints(t *testing.T) {
	t.Parallel()
	command(t, "check").exits(exitPass).says("1. channel to relay", "|014001TRF00001", "amount at byte 96", "50000",
		"2. relay to core", "|POST /v1/transfers", "3. core to relay", "4. relay to channel", `"0000"`, "is wired up")
}

// ownCore describes the standard core by hand, so that the target file has a layout to be blamed.
const ownCore = `core:
  request:
    - {is: key, json: guid}
    - {is: from, json: from_account}
    - {is: to, json: to_account}
    - {is: amount, json: amount}
    - {is: currency, json: currency}
    - {is: memo, json: memo}
`

func TestAWrongLayoutIsOneSetUpError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ from, to, keys, want string }{
		"request width": {`(.{3})(.{30})"`, `(.{3})(.{31})"`, "", `never called core banking, and answered "E102" (not_sent)`},
		"path":          {`"/v1/transfers"`, `"/v2/pay?token=x"`, "", `its last request, "POST /v2/pay", is not`},
		"field name":    {`"to_account"`, `"payee"`, "", "core banking cannot read the request: to_account"},
		"scale":         {"int(amount)", "int(amount) // 100", ownCore, "amount is 500, but the channel sent 50000 in amount at byte 96"},
		"reply field":   {"return POSTED, receipt(reply)", "return POSTED, receipt(reply)[:16] + b'X' * 29", "", "cannot read the reply: balance after at byte 84"},
		"reply length":  {"% len(message) +", "% (len(message) - 5) +", "", "cannot read the reply: posted at at byte 99"},
		"unlisted code": {`POSTED = b"0000"`, `POSTED = b"OK00"`, ownCore, `at byte 64 is "OK00", which no row`},
		"receipt":       {"reply['balance']", "reply['balance'] // 10", ownCore, "balance after at byte 84 is "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := alteredPython(t, c.from, c.to, c.keys)
			command(t, "check", "--target", file).exits(exitInconclusive).says("WRONG: ", c.want)
			if report := runCommand(t, file).exits(exitInconclusive).says(c.want).report(); report.Verdict != "inconclusive" || len(report.broken()) > 0 {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestARelayThatIsWrongEvenWithoutFaultsIsJudged(t *testing.T) {
	t.Parallel()
	for check, c := range map[string]struct{ from, to, keys string }{
		"duplicate-transfer":  {"return call(core, {", "return (lambda *a: call(*a) and call(*a))(core, {", ownCore},
		"unrequested-posting": {"int(amount)", "int(amount) + 1", ""},
		"false-failure":       {"return POSTED, receipt(reply)", `return CORE_ERROR, b""`, ""},
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			file := alteredPython(t, c.from, c.to, c.keys)
			command(t, "check", "--target", file).exits(exitViolation).says(check + ": ")
			runCommand(t, file, "--only", "^healthy$").exits(exitViolation).says(check)
		})
	}
}

func TestATargetThatDoesNotWorkIsNeverJudged(t *testing.T) {
	t.Parallel()
	needs.Tool(t, "python3")
	const mute = `import socket, sys, time
print("listening, with", sys.argv[2], flush=True)
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
time.sleep(600)`
	for name, c := range map[string]struct {
		keys   string
		status int
		says   []string
	}{
		"missing":       {"{command: [./hub]}", exitUsage, []string{"target.yaml:2:", `cannot run "./hub"`}},
		"exits":         {`{command: [sh, -c, "echo no licence for $KEY; exit 5"], env: {KEY: hunter2}}`, exitInconclusive, []string{"exit status 5", "no licence for ***"}},
		"never listens": {"{command: [sleep, 600]}\ntimeouts: {start: 100ms}", exitInconclusive, []string{"never listened", "timeouts.start"}},
		"never calls": {`{command: [python3, mute.py, "${LISTEN_PORT}", "${KEY}"], env: {KEY: hunter2}}` + "\ntimeouts: {connect: 100ms, read: 100ms, answer: 200ms}",
			exitInconclusive, []string{"never called core banking", "neither ${CORE_URL} nor ${CORE_PORT}", "listening, with ***"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFile(t, dir, "mute.py", mute)
			run := runCommand(t, writeFile(t, dir, "target.yaml", "name: hub\nstart: "+c.keys)).exits(c.status).says(c.says...)
			if c.status == exitUsage {
				return
			}
			if report := run.report(); report.Verdict != "inconclusive" || len(report.broken()) > 0 {
				t.Errorf("got %+v", report)
			}
			files, _ := os.ReadDir(run.out)
			for _, file := range files {
				if strings.Contains(readFile(t, filepath.Join(run.out, file.Name())), "hunter2") {
					t.Errorf("%s holds an env value", file.Name())
				}
			}
		})
	}
}

// nginx's daemon serves for a moment after its parent has gone, which is long enough for one transfer.
func TestADaemonIsToldToStayInTheForeground(t *testing.T) {
	t.Parallel()
	needs.Tool(t, "nginx")
	dir := copyOf(t, "nginx-relay")
	files, _ := filepath.Glob(filepath.Join(dir, "*.*"))
	for _, file := range files {
		writeFile(t, dir, filepath.Base(file), strings.ReplaceAll(readFile(t, file), "daemon off", "daemon on"))
	}
	runCommand(t, filepath.Join(dir, "defaults.yaml"), "--only", "^healthy$").exits(exitInconclusive).says("must stay in the foreground")
}
