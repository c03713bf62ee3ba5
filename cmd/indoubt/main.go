// Command indoubt runs payment relays and ingestion pipelines under network faults, and judges them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/indoubt/indoubt/reports/checks"
)

// The exit statuses that CI scripts rely on.
const (
	exitPass         = 0
	exitViolation    = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// exitError ends the program with a status. Any other error is a bad command line or file.
type exitError struct {
	status int
	// cause is nil when the command has already said all there is to say.
	cause error
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.cause) }

// exitFor turns a verdict into the exit status. Trouble, such as a report that could not be written,
// spoils a pass and leaves a violation standing.
func exitFor(verdict checks.Verdict, trouble error) error {
	switch {
	case verdict == checks.Fail:
		return exitError{exitViolation, trouble}
	case verdict == checks.Pass && trouble == nil:
		return nil
	}
	return exitError{exitInconclusive, trouble}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	exit := exitError{exitPass, nil}
	if err != nil && !errors.As(err, &exit) {
		exit = exitError{exitUsage, err}
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "indoubt:", exit.cause)
	}
	os.Exit(exit.status)
}
