package history

// IngestInputs is what the pipeline checks need to know of the target and the scenario.
type IngestInputs struct{}

func ingestFacts() []decoder { return nil }
