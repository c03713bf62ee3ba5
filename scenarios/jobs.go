package scenarios

import (
	"runtime"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// width is how much of a run happens at once.
type width struct{ jobs, starts int }

// widthFor follows from what a scenario costs. A running scenario mostly waits, so as many run as
// memory and file descriptors allow. A start does use the processor, so only as many targets start
// at once as keep the cores busy: more would slow the scenarios that are being timed.
func widthFor(kind history.Kind, cost target.Cost, idleShare float64) width {
	const (
		mostJobs           = 512
		descriptorsPerJob  = 32
		descriptorsSetAway = 512 // for the run itself, and a storm
	)
	jobs := mostJobs
	if kind == history.KindIngest {
		jobs = pipelinesAtOnce()
	}
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		jobs = min(jobs, (int(min(files.Cur, 1<<20))-descriptorsSetAway)/descriptorsPerJob)
	}
	if memory, err := mem.VirtualMemory(); err == nil && cost.MemoryBytes > 0 {
		jobs = min(jobs, int(memory.Available/2/uint64(cost.MemoryBytes)))
	}
	// On a busy machine a start is slow for want of a core, and starting more at once would make it worse.
	idle := max(idleShare, 0.1) * float64(cost.Startup) / float64(max(cost.CPU, 10*time.Millisecond))
	return width{jobs: max(jobs, 1), starts: int(float64(runtime.GOMAXPROCS(0)) * max(idle, 1))}
}

// pipelinesAtOnce follows the cores that are free now. A running pipeline is never idle, and too
// many on one PostgreSQL would all time out together.
func pipelinesAtOnce() int {
	const most, perFreeCore, perBusyCore, sample = 40, 24, 5, 100 * time.Millisecond
	idleShare := watchIdle()
	time.Sleep(sample)
	return min(most, int(float64(runtime.GOMAXPROCS(0))*max(perFreeCore*idleShare(), perBusyCore)))
}

// watchIdle returns a function that gives the share of the time since in which the cores were idle.
func watchIdle() func() float64 {
	start := time.Now()
	before, _ := cpu.Times(false) // a machine that does not tell counts as busy
	return func() float64 {
		after, _ := cpu.Times(false)
		if len(before) == 0 || len(after) == 0 {
			return 0
		}
		return min((after[0].Idle-before[0].Idle)/time.Since(start).Seconds()/float64(runtime.NumCPU()), 1)
	}
}
