package main

import (
	"fmt"

	"github.com/indoubt/indoubt/scenarios"
	virtual "github.com/indoubt/indoubt/scenarios/simulate"
)

// simulate calls work with a player that runs the stage in virtual time.
func simulate(stage scenarios.Stage, work func(scenarios.Player) error) error {
	player, err := virtual.New(stage)
	if err != nil {
		return fmt.Errorf("--sim: %w", err)
	}
	return work(player)
}
