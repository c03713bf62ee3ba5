package main

import (
	"errors"

	"github.com/indoubt/indoubt/scenarios"
)

// simulate calls work with a player that runs the stage in virtual time.
func simulate(scenarios.Stage, func(scenarios.Player) error) error {
	return errors.New("--sim: this build cannot simulate")
}
